"""How a box, and the whole picture, moved between two frames."""
