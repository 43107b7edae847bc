geometry_msgs/Vector3 size
vision_msgs/Pose2D center
