"""ROS messages to and from the package's own objects, for the node and the bags alike. Imports no ROS."""
