"""The filter's noise levels, as standard deviations. `benchmarks/fit_noise.py` fits them.

A size is the box's own. A level per √s is that of a random walk. A tail is the share of a state that is
added to its own noise, so that it is small for most targets and can grow quickly for a few.
"""

# A new track
FIRST_VELOCITY = 1.5  # sizes/s
FIRST_INVERSE_TTC = 1.0  # 1/s
FIRST_CLOSING = 0.27  # 1/s²
FIRST_WIDENING = 0.32  # 1/s

# Motion across the image
ACCELERATION = 0.47  # sizes/s per √s
ACCELERATION_PER_RATE = 0.2  # more of it for each 1/s of inverse time to collision
MANOEUVRE = 1.0  # sizes/s: the part of the velocity that does not last
MANOEUVRE_SECONDS = 0.18
VELOCITY_POWER = 1.3  # of the nearness: 2 for a point, and less for the centre of a box with depth
PANNING = 0.5  # share of the camera's measured shift that a target does not take: the part that lasts
PANNING_SECONDS = 2.0
CAMERA_SHIFT = 0.4  # and the part that does not
USUAL_PERSPECTIVE = 1.5  # that of a lens which sees 63° across
PERSPECTIVE = 1.5  # one of 90° has 4

# Looming
JERK = 0.24  # 1/s² per √s
JERK_PER_RATE = 0.18  # more of it for each 1/s of inverse time to collision
CLOSING_SECONDS = 0.47  # how long a closing acceleration lasts
GROWTH_DOUBT = 0.8
RATE_WANDER = 0.15  # share of the inverse time to collision, per √s

# Change of aspect: the part that lasts, and the part that does not
WIDENING = 0.0027  # 1/s
WIDENING_PER_PASSING = 0.08  # more of it for each width a second that the target moves across
WIDENING_TAIL = 0.89
WIDENING_SECONDS = 0.46
TURNING = 0.0017  # logarithm of the width, per √s
TURNING_PER_PASSING = 0.025

# Flow, whose fit gives an error of its own for the stretch
FLOW_FLOOR = 0.0002  # error of stretch that the fit's residuals do not show
FLOW_SHIFT = 600.0  # sizes, times the square of that error
FLOW_STRETCH = 2.4  # times that error
FLOW_LOOSE = 0.4  # 1/s: error of growth from which that grows with its square, as the target is not rigid
PARALLAX = 0.2  # share by which flow overstates the widening, since what is in front of a target moves faster
FLOW_BIAS = 0.008  # 1/s: lasting error of the growth, as from background or from rain on the glass
FLOW_BIAS_PER_ERROR = 0.081  # and the share of the fit's error that lasts
FLOW_BIAS_TAIL = 3.8
FLOW_BIAS_SECONDS = 0.61

# How the patch that the appearance model follows slips from where flow takes it
SLIP = 0.07  # sizes per √s
SLIP_SCALE = 0.014  # per √s

# The appearance model's match, at a strength and a fit of 1
PATCH_POSITION = 0.032  # sizes
PATCH_SCALE = 0.06
PATCH_ASPECT = 0.08

# How an edge of the target's outline drifts from the patch, as the target turns and bends
DRIFT_ACROSS = 0.06  # sizes per √s
DRIFT_DOWN = 0.009
DRIFT_PER_RATE = 0.015  # more of it for each 1/s of inverse time to collision

# An edge of a detection that is surely true
EDGE_ACROSS = 0.009  # sizes
EDGE_DOWN = 0.0052
EDGE_PIXELS = 0.24
EDGE_DOUBT = 7.8  # times as much again for one that is surely false

OUTLIER = 3.0  # standard deviations past which an innovation is put down to a heavy tail
JUMP = 0.8  # share of such a detection's excess that is a change of the outline; the rest is its own error
