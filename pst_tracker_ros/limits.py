"""Sizes above any real use. Input past them is refused before any work is done on it."""

MAX_PIXELS = 40_000_000
MAX_IMAGE_SIDE = 32_000  # OpenCV's warps index pixels with 16 bits
MAX_DETECTIONS = 1000  # in one message
MAX_TRACKS = 2000  # live and lost together
LOWEST_CAMERA = 0.05  # metres above the road
MAX_YAML_BYTES = 1_000_000
MAX_BOX_FILE_BYTES = 4 * 10**9
MAX_JSON_DEPTH = 32
MAX_LINE = 10_000  # characters; a KITTI row has about 150
MIN_RATE, MAX_RATE = 0.01, 10_000  # Hz
