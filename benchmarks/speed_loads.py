"""The loads that are timed, and their rendered clips, which no setting was tuned on."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import cycle, islice
from pathlib import Path
from typing import Any, TypeVar

from pst_tracker_ros.rendering import RenderedFrame, render_crowd

RATE = 30
CLIP_FRAMES = 15
VGA, KITTI, FULL_HD, FOUR_K = (640, 480), (1242, 375), (1920, 1080), (3840, 2160)

Item = TypeVar("Item")


@dataclass(frozen=True)
class Load:
    size: tuple[int, int] = KITTI
    targets: int = 1
    height: int = 48

    def __str__(self) -> str:
        return f"{self.size[0]} × {self.size[1]}, {self.targets} × {self.height} px"


@dataclass(frozen=True)
class Bench:
    """The options of one run."""

    quick: bool
    nanotrack: Path | None
    plot: Path

    @property
    def frames(self) -> int:
        return 10 if self.quick else 60

    def some(self, items: Sequence[Item]) -> Sequence[Item]:
        return items[:2] if self.quick else items


@lru_cache(maxsize=1)
def clip(load: Load) -> list[RenderedFrame]:
    return list(
        render_crowd(load.targets, load.height, size=load.size, rate=RATE, duration=CLIP_FRAMES / RATE)
    )


def there_and_back(items: Sequence[Item], count: int) -> Iterator[Item]:
    """A clip of any length, with no cut in it."""
    return islice(cycle([*items, *items[-2:0:-1]]), count)


def milliseconds(work: Callable[..., Any], *arguments: Any) -> float:
    started = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - started)
