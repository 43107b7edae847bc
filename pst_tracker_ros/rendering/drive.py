"""Turns a scene into frames, each with the truth about those in it."""

from collections.abc import Iterator

from ..errors import InputError
from .actors import build_actor
from .bend import TIGHTEST
from .film import film, frame_times
from .optics import build_optics
from .scenes import SCENES
from .truth import RenderedFrame


def render_drive(
    scene: str = "traffic",
    *,
    size: tuple[int, int] = (1242, 375),
    rate: float = 30.0,
    duration: float | None = None,
    seed: int = 0,
    curvature: float = 0.0,
    lens: str = "pinhole",
    nod: float = 0.0,
) -> Iterator[RenderedFrame]:
    """One of `SCENES`, stamped from 0. The seed changes how things look, not how they move.

    The curvature is in 1/m, positive to the left. The lens is "pinhole", which sees 81 degrees across, or
    "wide", a fisheye that sees 120. The camera pitches by `nod` radians either way, at 1.2 Hz.
    """
    if scene not in SCENES:
        raise InputError(f"there is no scene {scene!r}; choose from {', '.join(SCENES)}")
    if not abs(curvature) <= TIGHTEST:
        raise InputError(f"the curvature must be in 1/m and at most {TIGHTEST} either way, not {curvature}")
    script = SCENES[scene]
    stamps = frame_times(rate, script.duration if duration is None else duration)
    optics = build_optics(size, lens, nod)
    actors = [build_actor(*entry, number, seed) for number, entry in enumerate(script.vehicles, 1)]
    return film(optics, stamps, actors, seed, speed=script.speed, curvature=float(curvature))
