"""Video through PyAV, which only this package imports."""

from ...errors import needing

with needing("video"):
    import av  # noqa: F401
