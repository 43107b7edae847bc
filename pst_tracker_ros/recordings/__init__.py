"""Bags, videos and data sets as one stream of frames and boxes, and the messages that carry them."""
