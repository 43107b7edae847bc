std_msgs/Header header
Found[] detections
