"""Text files of rows, as people and spreadsheets save them."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError

MAX_LINE = 10_000  # characters; a KITTI row has about 150


class Row(NamedTuple):
    line: int
    cells: list[str]
    is_header: bool


def row_error(path: Path, line: int, cause: str) -> InputError:
    return InputError(f"{path}, line {line}: {cause}")


def is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def read_rows(path: Path) -> Iterator[Row]:
    """The cells of each line that is neither blank nor a comment. Titles and headers come first."""
    in_header = True
    for number, line in enumerate(_lines(path), 1):
        if len(line) > MAX_LINE:
            raise row_error(path, number, f"it is over {MAX_LINE} characters long, so this is not a table")
        cells = _cells(line.rstrip())
        if not cells or cells[0].startswith("#"):
            continue
        if in_header:
            words = re.findall(r'[^\s,;"]+', line)
            in_header = not is_number(cells[0]) and 2 * sum(map(is_number, words)) <= len(words)
        yield Row(number, cells, in_header)


def _lines(path: Path) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig") as text:
            while line := text.readline(MAX_LINE + 1):
                if "\0" in line:
                    raise UnicodeError
                yield line
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _cells(line: str) -> list[str]:
    bare = re.sub(r'"[^"]*"', "", line)
    delimiter = next((mark for mark in ";," if mark in bare), " ")
    if delimiter == "," and re.search(r"[^,\s]\t[^,\s]", bare):
        delimiter = " "
    fields = csv.reader([line.replace("\t", " ")], delimiter=delimiter, skipinitialspace=True)
    cells = [cell.strip() for cell in next(fields)]
    if (
        delimiter != "," and "," in bare
    ):  # spreadsheets write semicolons or tabs where the comma is the decimal mark
        cells = [re.sub(r"^([-+]?\d+),(\d+([eE][-+]?\d+)?)$", r"\1.\2", cell) for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells
