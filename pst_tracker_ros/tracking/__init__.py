"""The Tracker: a track's life, association, motion, looming and frame history."""
