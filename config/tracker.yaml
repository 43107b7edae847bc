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

    # The size of every thread pool: targets, OpenCV and BLAS. (a whole number from 1 to 256)
    threads: 1

    # Seeds every random draw. (a whole number from 0 to 2147483647)
    seed: 0

    # The classes to follow. Empty: all. (a list of names)
    # classes: []

    # A detection this confident starts a track. (a number from 0 to 1)
    start_score: 0.8

    # Width of the picture that the boxes refer to. 0: the image's. (a whole number from 0 to 32000)
    detector_width: 0

    # Height of the picture that the boxes refer to. 0: the image's. (a whole number from 0 to 32000)
    detector_height: 0

    # The detector's picture keeps the aspect, centred between bars. (true or false)
    detector_letterbox: false

    # How far a detection's stamp may be from its frame's. (a number from 0 to 10)
    stamp_tolerance: 0.05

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
