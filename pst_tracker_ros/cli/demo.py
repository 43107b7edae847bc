"""`pst-tracker demo`."""

import math
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from .options import Overwrite

_DEFAULT_VIDEO = Path("out/demo.mp4")  # the demo's own file, which it may replace
_RATE = 30.0
_DETECT_EVERY = 10
_DELAY = 0.1


def demo(
    out: Annotated[Path, typer.Option(metavar="VIDEO", help="The annotated video.")] = _DEFAULT_VIDEO,
    scene: Annotated[
        str, typer.Option(help="town, traffic, hiding, or a test case such as braking.")
    ] = "town",
    duration: Annotated[
        float | None, typer.Option(metavar="SECONDS", min=0.5, max=30, help="Default: the whole scene.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Start the node, play a rendered drive to it over DDS, and score and draw what it publishes."""
    from ..ros.session import require_ros

    require_ros()

    from ..drawing import draw_tracks, title
    from ..objects import WARNING_SECONDS, Vehicle
    from ..recordings.outputs import staged
    from ..recordings.video.writer import VideoWriter
    from ..rendering import SCENES, render_drive
    from ..rendering.scenes import OUR_LENGTH, OUR_WIDTH
    from ..ros.demo import drive_events, match_truth, play_to_node

    with staged(out, overwrite=overwrite or out == _DEFAULT_VIDEO) as partial:
        typer.echo(f"Rendering the {scene} scene")
        frames = list(render_drive(scene, rate=_RATE, duration=duration))
        typer.echo(
            f"Playing it at {_RATE:.0f} Hz, with boxes for every {_DETECT_EVERY}th frame, {_DELAY} s late"
        )
        outcome = play_to_node(drive_events(frames, _DETECT_EVERY, _DELAY))
        answers = list(zip(frames, outcome.tracks, strict=True))
        with VideoWriter(partial, _RATE) as video:
            for index, (frame, tracks) in enumerate(answers):
                # A viewer of the node would still be looking at the last answer.
                if index not in outcome.missing or not index:
                    front, _, height = frame.camera.position
                    vehicle = Vehicle(front, OUR_LENGTH, OUR_WIDTH, height, frame.speed, frame.yaw_rate)
                    picture = draw_tracks(frame.image, tracks, title(index, frame.stamp), vehicle)
                video.write(picture)
    overlaps = [share for frame, tracks in answers for _, share in match_truth(frame, tracks).values()]
    typer.echo(f"Overlap     {fmean(overlaps):.2f} with the true boxes, counting a missing box as 0")
    typer.echo(
        f"Frame rate  {outcome.frame_rate:.1f} Hz; {outcome.answered} of {len(frames)} frames answered"
    )
    warned = [
        frame.stamp
        for frame, tracks in answers
        if any(track.time_to_impact < WARNING_SECONDS for track in tracks)
    ]
    before = SCENES[scene].contact - min(warned, default=0)
    when = "none" if not warned else f"{before:.1f} s before contact" if before < math.inf else "a false one"
    typer.echo(f"Warning     {when}")
    typer.echo(f"Video       {out}")
