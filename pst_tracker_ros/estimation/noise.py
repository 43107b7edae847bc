"""The filter's noise levels, as standard deviations. `benchmarks/fit_noise.py` fits them.

A size is the box's own width or height. A level per √s is that of a random walk.
"""

# A new track
FIRST_VELOCITY = 1.5  # sizes/s
FIRST_INVERSE_TTC = 1.0  # 1/s
FIRST_CLOSING = 0.24  # 1/s²

# The target's motion
ACCELERATION = 0.25  # sizes/s per √s
MANOEUVRE = 0.5  # sizes/s: the part of the velocity that does not last
MANOEUVRE_SECONDS = 0.18
JERK = 0.24  # 1/s² per √s
JERK_PER_RATE = 0.24  # more of it for each 1/s of inverse time to collision
CLOSING_SECONDS = 0.41  # how long a closing acceleration lasts
RATE_WANDER = 0.12  # share of the inverse time to collision, per √s
CAMERA_SHIFT = 0.82  # share of the camera's measured shift
WIDENING = 0.0036
WIDENING_PER_PASSING = 0.057
WIDENING_TAIL = 0.74
FIRST_WIDENING = 0.25
WIDENING_SECONDS = 0.51
VELOCITY_POWER = 1.4
ACCELERATION_PER_RATE = 0.17
TURNING = 0.0019  # logarithm of the width, per √s
TURNING_PER_PASSING = 0.013  # more of it for each 1/s of inverse time to collision, since a passing target turns

# Flow
FLOW_SHIFT = 0.53  # sizes, for each unit of the fit's own error of stretch
FLOW_STRETCH = 2.5  # times the fit's own error
FLOW_FLOOR = 0.0002  # error of stretch that the fit's residuals do not show
FLOW_BIAS = 0.0047  # 1/s: lasting error of the rate of growth, as from background or rain on the glass
USUAL_RATE = 0.1
RATE_TAIL = 0.34
FLOW_BIAS_TAIL = 4.9  # share of itself, which gives it heavy tails
FLOW_BIAS_PER_ERROR = 0.11  # 1/s for each unit of the fit's own error, per √s
FLOW_BIAS_SECONDS = 0.81

# How the patch that the appearance model follows slips from where flow takes it
SLIP = 0.06  # sizes per √s
SLIP_SCALE = 0.013  # per √s

# The appearance model's box, at a similarity of 1
PATCH_POSITION = 0.032  # sizes
PATCH_SCALE = 0.08
PATCH_ASPECT = 0.08

# How an edge of the target's outline drifts from the patch, as the target turns and bends
DRIFT_ACROSS = 0.042  # sizes per √s
DRIFT_DOWN = 0.0063
DRIFT_PER_RATE = 0.019  # more of it for each 1/s of inverse time to collision

# An edge of a detection
EDGE_ACROSS = 0.011  # sizes
EDGE_DOWN = 0.0061
EDGE_PIXELS = 0.27
EDGE_DOUBT = 7.6  # more of all that for a box that is surely false than for one that is surely true

OUTLIER = 2.5  # standard deviations past which an innovation is put down to a heavy tail
