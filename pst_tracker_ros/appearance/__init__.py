"""What a target looks like: the backbone, pooling, and the PST and DLR models."""
