"""Every setting. The ROS parameters, the command line, the YAML and the docs all come from here."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from typing import Any

from .class_names import class_names
from .class_sizes import class_sizes
from .errors import ConfigError
from .limits import LOWEST_CAMERA
from .settings import Setting, setting

BACKBONES = ("mobilenetv3", "resnet18")
REMOVED = {
    "continue_score": "weak detections count by their scores",
    "miss_timeout": "a track ends when its score runs out",
    "image_bits": "a 16-bit image is scaled by the range that it uses",
}
"""The settings of earlier releases, and why each is no longer needed."""


@dataclass(frozen=True, kw_only=True)
class Config:
    """In seconds, metres and radians. A wrong value raises a ConfigError that names the setting."""

    # The method
    method: str = setting("pst", "The appearance model and its recipe.", choices=("pst", "pst-paper", "dlr"))
    backbone: str = setting("mobilenetv3", "mobilenetv3, resnet18, or the path of your own ONNX trunk.")
    weights: str = setting("", "A folder that holds the backbone's weights. Empty: the user's cache.")
    device: str = setting("cpu", "Where the backbone runs.", choices=("cpu", "cuda"))
    threads: int = setting(2, "The most threads at work at once: on windows, in OpenCV and in BLAS.", 1, 256)
    seed: int = setting(0, "Seeds every random draw.", 0, 2**31 - 1)
    alternations: int = setting(0, "pst-paper: rounds of Eq. 15 and 16 after the eigenproblem.", 0, 100)
    without: tuple[str, ...] = setting(
        (),
        "Parts to turn off, to see what each earns.",
        choices=("metric", "mahalanobis", "flow", "relearning"),
    )

    # Detections
    classes: tuple[str, ...] = setting((), "The classes to follow, by name or number. Empty: all.", live=True)
    class_names: tuple[str, ...] = setting(
        (), "Names for a detector's class numbers, in order from 0. Or one of coco and coco91.", by_place=True
    )
    start_score: float = setting(
        0.0, "A detection under this starts no track. 0 suits any detector.", 0, 1, live=True
    )
    bonnet: float = setting(0.0, "The share of the image's height, from the bottom, that is masked.", 0, 0.9)
    detector_width: int = setting(
        0, "Width of the picture that the boxes refer to. 0: the image's.", 0, 32000
    )
    detector_height: int = setting(
        0, "Height of the picture that the boxes refer to. 0: the image's.", 0, 32000
    )
    detector_letterbox: bool = setting(False, "The detector's picture keeps the aspect, between bars.")
    detector_padding: str = setting(
        "both",
        "The bars are on both sides, or at the bottom and right, which implies a letterbox.",
        choices=("both", "bottom_right"),
    )
    detector_silent_when_empty: bool = setting(
        False,
        "The detector sends nothing on an empty road. Half of detector_timeout then says so.",
        live=True,
    )
    stamp_tolerance: float = setting(
        0.05, "How far a detection's stamp may be from its frame's.", 0, 10, live=True
    )

    history_seconds: float = setting(1.0, "How long frames are kept for late detections.", 0, 60, live=True)
    history_megabytes: int = setting(256, "The most memory that those frames may take.", 1, 65536, live=True)

    # A track's life
    coast_timeout: float = setting(0.8, "The longest that a track is reported as coasting.", 0, 60, live=True)
    lost_timeout: float = setting(
        4.0, "A withdrawn track can get its id back for this long.", 0, 3600, live=True
    )
    gap_timeout: float = setting(
        2.0, "After this long with no frame, every track is withdrawn.", 0.01, 3600, live=True
    )

    # Metres
    camera_x: float = setting(
        0.0, "The camera's place ahead of the vehicle's origin, if TF has none.", -50, 50
    )
    camera_y: float = setting(0.0, "The same to the left.", -50, 50)
    camera_z: float = setting(0.0, "The same above the road. 0: these six are not used.", 0, 50)
    camera_roll: float = setting(0.0, "The camera's roll, with its right side down.", -3.15, 3.15)
    camera_pitch: float = setting(0.0, "Its pitch, downwards.", -1.6, 1.6)
    camera_yaw: float = setting(0.0, "Its yaw, to the left.", -3.15, 3.15)
    rectification: str = setting(
        "auto",
        "Whether K and D (raw) or P (rectified) apply. auto: rectified if the image's topic says rect.",
        choices=("auto", "raw", "rectified"),
    )
    base_frame: str = setting("base_link", "The vehicle's frame in TF. Its origin must be on the road.")
    odometry_timeout: float = setting(
        0.5, "Odometry further than this from a frame's stamp is not used.", 0.001, 60, live=True
    )
    vehicle_front: float = setting(0.0, "The x of our front bumper. 0: at the camera.", -50, 50, live=True)
    vehicle_length: float = setting(4.5, "Our length, back from there.", 0.05, 60, live=True)
    vehicle_width: float = setting(1.8, "Our width.", 0.05, 20, live=True)
    vehicle_height: float = setting(2.0, "Our height. What hangs higher is not hit.", 0.5, 20, live=True)
    class_sizes: tuple[str, ...] = setting(
        (), "Entries such as 'car 4.2 1.75 1.55', beside those for COCO's and KITTI's names.", live=True
    )

    # Load
    lessons_per_frame: int = setting(2, "The most models learned on one frame.", 1, 1000, live=True)
    max_models: int = setting(
        32, "The most targets with a model; the rest follow by motion.", 0, 1000, live=True
    )

    # Blindness
    frozen_timeout: float = setting(
        1.0, "A picture unchanged for this long is unusable. 0: never, for simulators.", 0, 3600, live=True
    )
    detector_timeout: float = setting(
        2.0,
        "With no track and no detections for this long, the road is not known to be clear.",
        0,
        3600,
        live=True,
    )

    # The node
    transport: str = setting("raw", "Node: read image, or image/compressed.", choices=("raw", "compressed"))
    autostart: bool = setting(True, "Node: configure and activate without a lifecycle manager.")

    def __post_init__(self) -> None:
        for entry in SETTINGS.values():
            object.__setattr__(self, entry.name, entry.checked(getattr(self, entry.name)))
        if self.backbone not in BACKBONES and not self.backbone.lower().endswith(".onnx"):
            raise ConfigError(
                f"setting 'backbone' must be {', '.join(BACKBONES)} or the path of an .onnx file, "
                f"not {self.backbone!r}"
            )
        if self.device == "cuda" and self.backbone not in BACKBONES:
            raise ConfigError("setting 'device' must be 'cpu' for an ONNX trunk of your own, not 'cuda'")
        class_sizes(self.class_sizes)
        class_names(self.class_names)
        mount = self.camera_x, self.camera_y, self.camera_roll, self.camera_pitch, self.camera_yaw
        if self.camera_z < LOWEST_CAMERA and (self.camera_z or any(mount)):
            raise ConfigError(
                "setting 'camera_z' must be the camera's height above the road in metres, since its place "
                f"is given, not {self.camera_z}"
            )
        if self.detector_silent_when_empty and not self.detector_timeout:
            raise ConfigError("setting 'detector_timeout' must not be 0 with 'detector_silent_when_empty'")
        if bool(self.detector_width) != bool(self.detector_height):
            raise ConfigError(
                "settings 'detector_width' and 'detector_height' must both be set or both be 0, "
                f"not {self.detector_width} and {self.detector_height}"
            )

    def updated(self, values: Mapping[str, Any]) -> "Config":
        """A copy with these settings changed. A misspelt name is an error that suggests the right one."""
        for name in values:
            if name not in SETTINGS:
                if name in REMOVED:
                    raise ConfigError(f"the setting '{name}' was removed: {REMOVED[name]}")
                near = get_close_matches(str(name).lower(), SETTINGS, n=1)
                hint = f"; did you mean '{near[0]}'?" if near else ""
                raise ConfigError(f"there is no setting '{name}'{hint}")
        return replace(self, **values)


SETTINGS: Mapping[str, Setting] = {
    entry.name: Setting(entry.name, entry.default, **entry.metadata) for entry in fields(Config)
}
