"""Output files that appear whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import InputError


def check_output(path: Path, *, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    if not path.exists():
        return
    if any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is part of the input, which is never written over; choose another name")
    if not path.is_file():
        raise InputError(f"{path} exists and is not a plain file; choose another name")
    if not overwrite:
        raise InputError(f"{path} exists; add --overwrite to replace it")


@contextmanager
def staged(path: Path, *, overwrite: bool, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """A path of the same name to write to, which is moved to `path` only if the block succeeds."""
    check_output(path, overwrite=overwrite, inputs=inputs)
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=target.parent) as scratch:
        draft = Path(scratch, path.name)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        check_output(path, overwrite=overwrite)  # it may have appeared during a long run
        draft.replace(target)
