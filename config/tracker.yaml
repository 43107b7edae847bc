# The node's defaults. Written from Config by `make settings`.
/**:
  ros__parameters:
    # The appearance model and its recipe. (one of pst, pst-paper, dlr)
    method: "pst"

    # mobilenetv3, resnet18, or the path of your own ONNX trunk. (text)
    backbone: "mobilenetv3"

    # A folder that holds the backbone's weights. Empty: the user's cache. (text)
    weights: ""

    # Where the backbone runs. (one of cpu, cuda)
    device: "cpu"

    # The most threads at work at once: on targets, in OpenCV and in BLAS. (a whole number from 1 to 256)
    threads: 2

    # Seeds every random draw. (a whole number from 0 to 2147483647)
    seed: 0

    # Rounds of the PST paper's Eq. 15 and 16 after the eigenproblem. (a whole number from 0 to 100)
    alternations: 0

    # Parts to turn off, to see what each earns. (a list from metric, mahalanobis, flow, relearning)
    # without: []

    # The classes to follow. Empty: all. (a list of names)
    # classes: []

    # A detection this confident starts a track. (a number from 0 to 1)
    start_score: 0.7

    # A detection this confident may continue a track. (a number from 0 to 1)
    continue_score: 0.4

    # The share of the image's height, from the bottom, that is masked. (a number from 0 to 0.9)
    bonnet: 0.0

    # Width of the picture that the boxes refer to. 0: the image's. (a whole number from 0 to 32000)
    detector_width: 0

    # Height of the picture that the boxes refer to. 0: the image's. (a whole number from 0 to 32000)
    detector_height: 0

    # The detector's picture keeps the aspect, centred between bars. (true or false)
    detector_letterbox: false

    # How far a detection's stamp may be from its frame's. (a number from 0 to 10)
    stamp_tolerance: 0.05

    # How long frames are kept for late detections. (a number from 0 to 60)
    history_seconds: 2.0

    # The most memory that those frames may take. (a whole number from 1 to 65536)
    history_megabytes: 256

    # How long a well-seen track outlasts the detector's misses, if they are two or more. (a number from 0 to
    # 3600)
    miss_timeout: 0.1

    # An unsure track is reported as coasting for this long. (a number from 0 to 60)
    coast_timeout: 0.8

    # A withdrawn track can get its id back for this long. (a number from 0 to 3600)
    lost_timeout: 4.0

    # After this long with no frame, every track is withdrawn. (a number from 0.01 to 3600)
    gap_timeout: 2.0

    # The most models learned on one frame. (a whole number from 1 to 1000)
    lessons_per_frame: 2

    # The most targets with a model; the rest follow by motion. (a whole number from 0 to 1000)
    max_models: 32

    # A picture unchanged for this long is unusable. 0: never, for simulators. (a number from 0 to 3600)
    frozen_timeout: 1.0

    # With no track and no detections for this long, the road is not known to be clear. (a number from 0 to
    # 3600)
    detector_timeout: 2.0

    # Bits in use in a 16-bit image, such as 10 or 12. (a whole number from 8 to 16)
    image_bits: 16

    # Node: read image, or image/compressed. (one of raw, compressed)
    transport: "raw"

    # Node: configure and activate without a lifecycle manager. (true or false)
    autostart: true
