"""Bags, videos and data sets as one stream of frames and boxes."""
