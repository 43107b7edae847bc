"""The filter's noise levels, as standard deviations. `benchmarks/fit_noise.py` fits them.

A size is the box's own width or height. A level per √s is that of a random walk.
"""

# A new track
FIRST_VELOCITY = 1.5  # sizes/s
FIRST_INVERSE_TTC = 1.0  # 1/s
FIRST_CLOSING = 0.085  # 1/s²

# The target's motion
ACCELERATION = 0.5  # sizes/s per √s
MANOEUVRE = 0.34  # sizes/s: the part of the velocity that does not last
MANOEUVRE_SECONDS = 0.19
JERK = 0.14  # 1/s² per √s
JERK_PER_RATE = 0.38  # more of it for each 1/s of inverse time to collision
CLOSING_SECONDS = 1.3  # how long a closing acceleration lasts
RATE_WANDER = 0.13  # share of the inverse time to collision, per √s
CAMERA_SHIFT = 0.69  # share of the camera's measured shift
TURNING = 0.64  # logarithm of the width, per √s
BENDING = 0.0017  # logarithm of the height, per √s

# Flow
FLOW_SHIFT = 0.79  # sizes, for each unit of the fit's own error of stretch
FLOW_STRETCH = 1.9  # times the fit's own error
FLOW_FLOOR = 0.0002  # error of stretch that the fit's residuals do not show
FLOW_BIAS = 0.011  # 1/s: lasting error of the rate of growth, as from background or rain on the glass
FLOW_BIAS_PER_RATE = 0.032  # share of the inverse time to collision
FLOW_BIAS_SECONDS = 1.4

# How the patch that the appearance model follows slips from where flow takes it
SLIP = 0.027  # sizes per √s
SLIP_SCALE = 0.022  # per √s

# The appearance model's box, at a similarity of 1
PATCH_POSITION = 0.035  # sizes
PATCH_SCALE = 0.27
PATCH_ASPECT = 0.077

# How an edge of the target's outline drifts from the patch, as the target turns and bends
DRIFT_ACROSS = 0.045  # sizes per √s
DRIFT_DOWN = 0.022
DRIFT_PER_RATE = 0.029  # more of it for each 1/s of inverse time to collision

# An edge of a detection
EDGE_ACROSS = 0.015  # sizes
EDGE_DOWN = 0.01
EDGE_PIXELS = 0.4
EDGE_DOUBT = 4.5  # more of all that for a box that is surely false than for one that is surely true

OUTLIER = 2.5  # standard deviations past which an innovation is put down to a heavy tail
