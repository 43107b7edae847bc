"""The `pst-tracker` command. Its modules import NumPy and OpenCV only once a command runs."""
