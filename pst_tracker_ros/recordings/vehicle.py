"""The camera and the odometry of a recording that is not a bag."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..config import Config
from ..errors import InputError
from ..geometry.camera import Camera
from ..messages.calibration import Calibration
from .events import Footage, Frame, Motion, Problems, first_size
from .kitti import CAMERA_POSITION, read_oxts, read_projection
from .layouts import Layout


class VehicleFiles:
    """A file that merely lies beside the pictures costs only itself if it is wrong."""

    def __init__(
        self,
        layout: Layout,
        footage: Footage,
        calibration: Calibration | None,
        config: Config,
        problems: Problems,
    ) -> None:
        self._odometry: list[tuple[float, float]] = []
        self._camera = (
            calibration.camera(rectified=config.rectification == "rectified") if calibration else None
        )
        try:
            if layout.calibration and not calibration:
                projection = read_projection(
                    layout.calibration, int(layout.footage.resolve().parent.name[-1])
                )
                self._camera = _camera_of(footage.frames(), projection)
        except InputError as error:
            problems.once("bad_calibration", f"{layout.calibration} is not used: {error}")
        if self._camera and layout.kind == "kitti" and not config.camera_z:
            self._camera = replace(self._camera, position=CAMERA_POSITION)
        try:
            rows = read_oxts(layout.odometry) if layout.odometry else []
            if layout.odometry and len(rows) < (footage.length or 0):
                raise InputError(f"{layout.odometry} has {len(rows)} rows for {footage.length} frames")
            self._odometry = rows
        except InputError as error:
            problems.once("bad_odometry", f"odometry is not used: {error}")

    def beside(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        for frame in frames:
            rows = self._odometry[frame.index : frame.index + 1]
            motions = tuple(Motion(frame.stamp, *row) for row in rows)
            yield replace(frame, camera=self._camera, odometry=motions)


def _camera_of(frames: Iterable[Frame], projection: tuple[float, ...]) -> Camera | None:
    """KITTI's files do not say what size they are for."""
    size = first_size(frames)
    return Camera(size, [projection[row : row + 3] for row in (0, 4, 8)]) if size else None
