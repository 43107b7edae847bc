"""`pst-tracker play`."""

import os
import signal
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from . import options
from .groups import with_groups

_ROS = "ROS"


@with_groups
def play(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="A bag, a video, images or a data set.")],
    shared: options.Shared,
    rate: Annotated[float, typer.Option(min=0.001, max=1000, help="1 plays it as it was recorded.")] = 1.0,
    loop: Annotated[bool, typer.Option("--loop", help="Start again at the end, until stopped.")] = False,
    detect_every: options.DetectEvery = 1,
    namespace: Annotated[str, typer.Option(help="The tracker's namespace.", rich_help_panel=_ROS)] = "/",
    remap: Annotated[
        list[str] | None,
        typer.Option(metavar="FROM:=TO", help="Rename a topic, such as image.", rich_help_panel=_ROS),
    ] = None,
    transport: Annotated[
        str | None, typer.Option(help="raw or compressed. Default: the settings'.", rich_help_panel=_ROS)
    ] = None,
    clock: Annotated[bool, typer.Option(help="Publish /clock.", rich_help_panel=_ROS)] = True,
    wait: Annotated[bool, typer.Option(help="Start when someone subscribes.", rich_help_panel=_ROS)] = True,
    force: Annotated[
        bool, typer.Option("--force", help="Play even if others publish its topics.", rich_help_panel=_ROS)
    ] = False,
) -> None:
    """Publish a recording to a live node, with its boxes, calibration and odometry, and /clock."""
    from ..ros.session import require_ros, ros_session

    require_ros()

    from ..memory import reuse_large_allocations
    from ..recordings.recording import open_recording
    from ..recordings.replay import schedule
    from ..ros.environment import large_image_environment
    from ..ros.player import Player, player_node

    settings = shared.settings().updated({"transport": transport} if transport else {})
    recording = open_recording(source, **shared.source(), config=settings)
    recording.warn_of_rate()
    os.environ.update(large_image_environment())
    reuse_large_allocations()
    rules = [f"__ns:=/{namespace.strip('/')}", *(remap or ())]
    arguments = ["--ros-args", *(word for rule in rules for word in ("-r", rule))]
    # Launch stops it with SIGINT, which is inherited as ignored where a script ran launch with `&`.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ros_session(player_node, arguments) as (node, executor):
        has = {"detector": recording.has_detector, "targets": recording.has_targets}
        player = Player(node, executor, settings.transport, clock=clock, config=settings, **has)
        if not force:
            player.refuse_rivals()
        if wait:
            typer.echo(f"Waiting for a subscriber to {player.images.topic_name}", err=True)
            player.wait_for_listener()
        while True:
            frames = player.play(schedule(recording.events(), detect_every, shared.detector_delay), rate)
            if not frames:
                raise InputError(f"{source} has no frame that can be read")
            typer.echo(f"Played {frames} frames of {recording.name}")
            if not loop:
                break
        player.finish()
