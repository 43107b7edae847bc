std_msgs/Header header
Found[] feature_objects
