"""Text files of rows, as people and spreadsheets save them.

No library's dialect sniffer reads all such files, and a wrong guess would move boxes in silence.
"""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..limits import MAX_LINE

_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?])")  # a spreadsheet's #DIV/0! is a row gone wrong
_SPACE_IN_NAME, _KEPT_SPACE = re.compile(r"(?<=[^\W\d]) (?=[^\W\d])"), "\N{NO-BREAK SPACE}"
_DECIMAL = re.compile(r"([-+]?\d+)([.,])(\d+(?:[eE][-+]?\d+)?)")


class Row(NamedTuple):
    line: int
    cells: list[str]
    is_header: bool

    def number(self, column: int) -> float:
        try:
            return float(self.cells[column])
        except ValueError:
            raise ValueError(
                f"column {column + 1} must be a number, not {self.cells[column][:40]!r}"
            ) from None

    def whole(self, column: int) -> int:
        if not (value := self.number(column)).is_integer():
            raise ValueError(f"column {column + 1} must be a whole number, not {self.cells[column][:40]!r}")
        return int(value)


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
    in_header, marks = True, set[str]()
    for number, line in enumerate(_lines(path), 1):
        if len(line) > MAX_LINE:
            raise row_error(path, number, f"it is over {MAX_LINE} characters long, so this is not a table")
        cells = _cells(line.rstrip())
        if not cells or _COMMENT.match(cells[0]):
            continue
        if in_header:
            words = re.findall(r'[^\s,;"]+', line)
            in_header = not is_number(cells[0]) and 2 * sum(map(is_number, words)) <= len(words)
        # Spreadsheets write semicolons or tabs where the comma is the decimal mark.
        if not in_header and (";" in line or "\t" in line):
            cells = _with_decimal_points(cells, marks)
            if len(marks) > 1:
                raise row_error(
                    path, number, "numbers have both commas and points; remove the thousands marks"
                )
        yield Row(number, cells, in_header)


def read_names(path: Path) -> list[str]:
    """One to a line."""
    return [line.strip() for line in _lines(path) if line.strip()]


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
        delimiter = " "  # tabs, with decimal commas
    if "\t" in line:  # between tabs, a space among letters is part of a name
        line = _SPACE_IN_NAME.sub(_KEPT_SPACE, line)
    fields = csv.reader([line.replace("\t", " ")], delimiter=delimiter, skipinitialspace=True)
    cells = [cell.strip().replace(_KEPT_SPACE, " ") for cell in next(fields)]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _with_decimal_points(cells: list[str], marks: set[str]) -> list[str]:
    """`marks` gathers the decimal marks that the file has used so far."""
    numbers = [_DECIMAL.fullmatch(cell) for cell in cells]
    marks.update(number[2] for number in numbers if number)
    return [
        f"{number[1]}.{number[3]}" if number else cell for cell, number in zip(cells, numbers, strict=True)
    ]
