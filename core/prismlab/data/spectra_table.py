"""A table of labelled spectra as a spreadsheet saves it: one sample a row, one band a column."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from prismlab.cube import Array
from prismlab.data.limits import MAX_TEXT_BYTES, check_file
from prismlab.data.number_lines import MARK, Line, line_numbers, refuse_thousands
from prismlab.data.number_list import Row
from prismlab.data.read import AmbiguousVariableError, read_wavelengths, reading
from prismlab.errors import PrismlabError
from prismlab.paths import PathLike

FEWEST_BANDS = 2
# Titles and notes above the headings end within this many lines.
HEADER_LINES = 50
# 505, 505.5 nm, X505, wl_0,505, Reflectance (505 nm) or band 7.
BAND_HEADING = re.compile(
    r"'?(?P<before>\D*?)(?P<number>\d+([.,]\d+)?([eE][-+]?\d+)?)(?P<after>\D*)"
)
LABEL_HEADING = re.compile(r"\b(label|class|type|category|target|species|treatment)", re.IGNORECASE)
WAVELENGTH_HEADING = re.compile(r"wave|lambda|λ|^(nm|wl)$", re.IGNORECASE)
UNIT = re.compile(r"(nm|[uµμ]m)\b")
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "-", "?"})
SUMMARY = re.compile(r"(grand )?(total|sum|mean|average)s?:?", re.IGNORECASE)


class Sample(NamedTuple):
    """The bands stay one string, which takes a tenth of the memory; `cells` has the rest."""

    spectrum: Line
    cells: dict[int, str]


@dataclass(frozen=True, eq=False)
class SpectraTable:
    """`spectra` is (samples, bands), and `labels` has each sample's class as text."""

    spectra: Array
    wavelengths: Array | None
    labels: Array
    notes: tuple[str, ...] = ()


def read_spectra_table(path: PathLike, labels: str | None = None) -> SpectraTable:
    """The headings hold the wavelengths. `labels` names the class column where there is doubt."""
    path = Path(path)
    with reading(path), path.open(encoding="utf-8-sig") as file:
        check_file(path, MAX_TEXT_BYTES)
        try:
            (header_line, header), body = _header_and_rows(file, path.name)
            bands = _band_columns(header)
            samples = _samples(header, list(bands), body, path.name)
        except UnicodeDecodeError as error:
            raise PrismlabError(f"{path.name} is not UTF-8. Save it as 'CSV UTF-8'.") from error

    others = [i for i in samples[0].cells if any(sample.cells[i] for sample in samples)]
    column = _label_column(header, others, samples, labels, path.name)
    labelled = [sample for sample in samples if sample.cells[column].casefold() not in MISSING]
    if not labelled:
        raise PrismlabError(f"The column {header[column]!r} of {path.name} holds no labels.")
    names = np.array([sample.cells[column] for sample in labelled])
    _refuse_spellings(names, path.name)
    notes = []
    if left_out := len(samples) - len(labelled):
        notes.append(f"Rows with no label were left out: {left_out}.")
    if shown := [repr(header[i]) for i in others if i != column]:
        notes.append(f"These columns are not bands, and were not used: {', '.join(shown[:12])}.")
    headings = [header[i] for i in bands]
    refuse_thousands(path.name, [(header_line, MARK.join(headings))])
    spectra = line_numbers(path.name, [sample.spectrum for sample in labelled], headings)
    return SpectraTable(
        spectra.astype(np.float32),
        _wavelengths(header, bands, path.name),
        names,
        tuple(notes),
    )


def _header_and_rows(file: TextIO, name: str) -> tuple[Row, Iterator[Row]]:
    top = list(islice(file, HEADER_LINES))
    # A comma may be a decimal mark, so it separates cells only if nothing else does.
    delimiter = next(
        (mark for mark in "\t;|," if sum(line.count(mark) >= FEWEST_BANDS for line in top) > 1), " "
    )
    reader = csv.reader(chain(top, file), delimiter=delimiter, skipinitialspace=True)
    filled = ((reader.line_num, cells) for cells in reader if any(map(str.strip, cells)))
    rows = [(line, list(map(_tidy, cells))) for line, cells in islice(filled, HEADER_LINES)]
    widths = [sum(map(bool, cells)) for _, cells in rows]
    for position, (_, header) in enumerate(rows):
        if 2 * widths[position] <= max(widths):
            continue
        if len(_band_columns(header)) >= FEWEST_BANDS and not _runs_down(rows[position:]):
            return rows[position], chain(rows[position + 1 :], filled)
        if _runs_down(rows[position:]):
            raise PrismlabError(
                f"{name} has its wavelengths down the first column. Transpose it: one sample "
                "a row, wavelengths as headings, and a column of labels."
            )
    raise PrismlabError(
        f"{name} has no row of headings with the bands' wavelengths, such as 'class,450,460,470'."
    )


def _runs_down(rows: list[Row]) -> bool:
    firsts = [_number(cells[0]) for _, cells in rows[1:4]]
    return bool(WAVELENGTH_HEADING.search(rows[0][1][0]) and firsts and np.isfinite(firsts).all())


def _tidy(cell: str) -> str:
    """One accented letter has two encodings, which look the same."""
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def _samples(header: list[str], bands: list[int], rows: Iterator[Row], name: str) -> list[Sample]:
    """Without repeated headings, and without the notes that follow the last sample."""
    width, band_cells, last = len(header), itemgetter(*bands), 0
    samples: list[Sample] = []
    others = sorted({*range(width)} - {*bands})
    for line, cells in rows:
        first = _tidy(cells[0])
        if first.startswith("# ") or (first == header[0] and [*map(_tidy, cells)] == header):
            continue
        if any(map(str.strip, cells[width:])):
            raise PrismlabError(
                f"Line {line} of {name} has {len(cells)} cells, but there are {width} headings."
            )
        if any(map(str.strip, cells[1:])):
            last = len(samples) + 1
            if SUMMARY.fullmatch(first):
                raise PrismlabError(f"Line {line} of {name} is a summary, {first!r}. Remove it.")
        cells += [""] * (width - len(cells))
        numbers = (MARK + MARK.join(band_cells(cells))).replace(MARK + "'", MARK)[1:]
        spectrum = line, numbers.replace("\N{MINUS SIGN}", "-")
        samples.append(Sample(spectrum, {i: _tidy(cells[i]) for i in others}))
    if not last:
        raise PrismlabError(f"{name} has headings but no samples.")
    return samples[:last]


def _band_columns(header: list[str]) -> dict[int, float]:
    """The largest family of headings that differ only in a number, and each one's number."""
    matches = {i: match for i, cell in enumerate(header) if (match := BAND_HEADING.fullmatch(cell))}
    styles = {
        column: UNIT.sub("", match["before"] + match["after"]).strip(" ()[]_").casefold()
        for column, match in matches.items()
    }
    commonest = [style for style, _ in Counter(styles.values()).most_common(1)]
    return {
        column: _number(match["number"])
        for column, match in matches.items()
        if styles[column] in commonest
    }


def _wavelengths(header: list[str], bands: dict[int, float], name: str) -> Array | None:
    numbers = np.array(list(bands.values()))
    steps = np.diff(numbers)
    if numbers[0] in (0, 1, 2) and (steps == 1).all():
        return None
    # Spectrometers overlap in a few places; a spectrum taken for headings turns all the time.
    turns = np.count_nonzero(np.diff(np.sign(steps)))
    if numbers.min() <= 0 or (turns > 2 + len(numbers) // 25 and (numbers % 1).any()):
        shown = ", ".join(header[column] for column in list(bands)[:4])
        raise PrismlabError(f"The first row of {name} ({shown}, ...) is not a row of wavelengths.")
    if len(set(numbers)) < len(numbers):
        repeated = Counter(numbers.tolist()).most_common(1)[0][0]
        raise PrismlabError(f"{name} has several columns headed {repeated:g}.")
    return read_wavelengths(numbers)


def _label_column(
    header: list[str], others: list[int], samples: list[Sample], wanted: str | None, name: str
) -> int:
    listing = ", ".join(repr(header[column]) for column in others[:12]) or "none"
    if wanted is not None:
        found = [i for i in others if header[i].casefold() == _tidy(wanted).casefold()]
        if len(found) != 1:
            raise PrismlabError(
                f"{name} needs exactly one column {wanted!r}. Its columns besides the bands: "
                f"{listing}."
            )
        return found[0]
    # Identifiers and measurements hardly repeat.
    distinct = {i: len({sample.cells[i] for sample in samples}) for i in others}
    plausible = [i for i in others if 2 * distinct[i] <= len(samples)] or others
    varied = [i for i in plausible if distinct[i] > 1] or plausible
    named = [i for i in varied if LABEL_HEADING.search(header[i].replace("_", " "))]
    if len(chosen := named or varied) == 1:
        return chosen[0]
    if not chosen:
        raise PrismlabError(f"{name} has no column of labels beside its bands.")
    choices = [header[column] for column in varied]
    raise AmbiguousVariableError(
        f"{name} has several columns that could be the labels: {', '.join(map(repr, choices))}. "
        "Name the one to use.",
        choices,
    )


def _refuse_spellings(labels: Array, name: str) -> None:
    seen: dict[str, str] = {}
    for label in dict.fromkeys(labels.tolist()):
        plain = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        if (other := seen.setdefault(plain, label)) != label:
            raise PrismlabError(
                f"{name} has the labels {other!r} and {label!r}. Spell them alike if they are "
                "one class, or rename one."
            )


def _number(cell: str) -> float:
    """NaN for anything else."""
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-").lstrip("'"))
    except ValueError:
        return np.nan
