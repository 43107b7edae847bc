"""The bodies' noise levels, as standard deviations. A level per √s is that of a random walk."""

# A new body
HEADING = 0.4  # rad, from our own path
LIFT = 0.12  # m: the error of the camera's height, and of a box's lower edge
ALOFT = 3.0  # m: the height, and its doubt, of an unknown thing that is not on the road
WALKING = 1.8  # m/s, in any direction
DRIVING = 8.0  # m/s more along a vehicle's heading, or our own speed
FIRST_ACCELERATION = 0.7  # m/s²
VEHICLE_LENGTH = 3.0  # m
FIRST_STANDING = 0.35  # probability

# Motion
# The rates at which a target changes its model, in 1/s. Only one that is nearly at rest can stop.
# Real targets start far less often, but standing predicts so sharply that it would win over a slow car.
STARTING = 0.7
STOPPING = 0.7
MANOEUVRING = 0.2
STEADYING = 1.0
SWERVING = 0.5  # m/s per √s
CRUISING = 0.2  # the same for a steady vehicle
OUR_BRAKING, OUR_SWERVING = 1.2, 0.7  # and for ours, along and across, which is part of a relative velocity
JERK = 0.5  # m/s² per √s
BRAKING_JERK = 6.0  # the same along the heading of a vehicle that manoeuvres
ACCELERATION_SECONDS = 2.0
SCALE_SECONDS = 2.0  # for which a target's scale is remembered
STEERING = 0.25  # rad per √s
SETTLING = 0.1  # the same for a standing target, whose heading may have been guessed wrong
SLIP = 0.3  # m/s across a vehicle's heading
SPEED_ERROR = 0.02  # share of our travel in a second

# The road
TILT = 0.008  # rad
CAMBER = 0.015  # rad more, abeam
TILT_SECONDS = 2.0
PITCH = 0.01  # rad: of the vehicle against the road, beyond what the picture has shown
PITCH_SECONDS = 1.5
MOUNT = 0.025  # rad: the error of the camera's stated pitch, and what a load adds
MOUNT_SECONDS = 300.0

# What the track in the image measures. Its errors last, so a frame counts as a share of a measurement.
EDGE_SECONDS = 1.0
EDGE_PIXELS = 0.7
EDGE_ACROSS, EDGE_DOWN = 0.1, 0.04  # sizes
HIDDEN_EDGE = 0.6  # sizes, for an edge that lies wholly behind a nearer box
CUT_EDGE = 0.15  # sizes, for a top or a bottom edge that the image cuts, or whose box it cuts at the side
RATE_SECONDS = 0.3
LOOMING = 0.35  # times the track's own doubt
LOOMING_BIAS = 0.8  # the same, for the error that lasts
LOOMING_BIAS_SHARE = 0.05  # and of the looming, since flow follows only one part of a solid
PARTIAL_LOOMING = 0.35  # 1/s more, for a target that is cut or hidden: it grows as it comes into view
LOOMING_BIAS_SECONDS = 1.0
BEARING_RATE = 0.004  # rad/s
BEARING_RATE_SHARE = 0.07
