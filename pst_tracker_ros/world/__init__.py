"""Targets in metres round the vehicle, and whether it will hit them."""
