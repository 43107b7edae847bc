"""Finished results on disk, so that an interrupted batch goes on where it stopped."""

import hashlib
import json
from pathlib import Path
from typing import Any

from ..recordings.outputs import staged


class Checkpoints:
    """A result is found again by its key, so a key must spell out everything that the result depends on."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # results may hold pictures
        self._folder = folder

    def load(self, key: str) -> Any:
        """None if there is none, or if a power cut left it damaged."""
        try:
            return json.loads(self._path(key).read_bytes())
        except (FileNotFoundError, ValueError):
            return None

    def save(self, key: str, result: Any) -> None:
        with staged(self._path(key), overwrite=True) as draft:
            draft.write_text(json.dumps(result))

    def discard(self, key: str) -> None:
        self._path(key).unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        return self._folder / f"{hashlib.sha256(ascii(key).encode()).hexdigest()}.json"
