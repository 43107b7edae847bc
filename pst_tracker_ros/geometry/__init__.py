"""Boxes, and the windows that are cut from a picture."""
