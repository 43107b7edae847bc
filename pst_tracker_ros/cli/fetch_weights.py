"""`pst-tracker fetch-weights`."""

from pathlib import Path
from typing import Annotated

import typer

from ..config import Config


def fetch_weights(
    backbone: Annotated[str, typer.Option(metavar="NAME", help="mobilenetv3 or resnet18.")] = Config.backbone,
    weights: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to keep them. Default: $PST_TRACKER_WEIGHTS, or your cache."),
    ] = None,
) -> None:
    """Download and export the backbone. No other command, and no node, touches the network."""
    from ..appearance.weights import fetch_weights as fetch

    path = fetch(Config(backbone=backbone, weights=str(weights or "")))
    typer.echo(f"The {backbone} backbone is ready: {path}")
