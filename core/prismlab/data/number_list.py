"""A list of wavelengths as people type it or a spreadsheet saves it."""

import re

import numpy as np

from prismlab.cube import Array
from prismlab.errors import PrismlabError

TEXT_SUFFIXES = (".txt", ".csv", ".tsv")
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
QUOTED_DECIMAL_COMMA = re.compile(r'"(\d+),(\d+)"')
UNIT = re.compile(r"(?<=[\d\s])(nm|[uµμ]m)\b", re.IGNORECASE)


def parse_number_list(text: str, name: str) -> Array:
    """One row or one column of numbers, under any title and beside an optional band index."""
    text = QUOTED_DECIMAL_COMMA.sub(r"\1.\2", text)
    lines = [UNIT.sub("", line.partition("#")[0]) for line in text.splitlines()]
    data = [line for line in lines if (cells := _cells(line, ",")) and _numeric(cells)]
    # A comma is a decimal mark if there is no other and something else separates the numbers.
    joined = "\n".join(data)
    commas_separate = "." in joined or re.search(r',\d+,\d|\d"?,[ "]+\d', joined)
    rows: list[list[float]] = []
    for number, line in enumerate(lines, 1):
        cells = _cells(line, "," if commas_separate else "")
        if cells and _numeric(cells):
            rows.append([float(cell.replace(",", ".")) for cell in cells])
        elif cells and (rows or (len(cells) == 1 and cells[0][0].isdigit())):
            raise PrismlabError(f"Line {number} of {name} is not a number: {line.strip()!r}.")
    if not rows:
        raise PrismlabError(f"{name} holds no numbers.")
    if len(rows) > 2 and not commas_separate and all(len(row) == 1 for row in rows):
        pairs = [_cells(line, ",") for line in data]
        if all(len(pair) == 2 for pair in pairs) and _is_index(np.array(pairs, float)[:, 0]):
            rows = [[float(cell) for cell in pair] for pair in pairs]
    if len({len(row) for row in rows}) == 1:
        table = np.array(rows)
        series = table.T if len(table) >= table.shape[1] else table
        if len(series) == 1 or (len(series) == 2 and _is_index(series[0])):
            return np.asarray(series[-1])
    raise PrismlabError(
        f"{name} has several rows and columns of numbers. Keep one wavelength on each line."
    )


def _cells(line: str, also_separates: str) -> list[str]:
    cells = (cell.strip(",") for cell in re.split(rf"[\s;|\"'\[\]{also_separates}]+", line))
    return [cell for cell in cells if cell]


def _numeric(cells: list[str]) -> bool:
    return all(NUMBER.fullmatch(cell) for cell in cells)


def _is_index(column: Array) -> bool:
    return column[0] in (0, 1) and bool((np.diff(column) == 1).all())
