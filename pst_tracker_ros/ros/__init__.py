"""The nodes and the player. Nothing outside this package imports rclpy."""
