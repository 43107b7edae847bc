uint8 type
geometry_msgs/Vector3 dimensions
