"""The state filter and the existence probability, as functions on arrays of all tracks."""
