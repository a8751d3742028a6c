"""The table reader: delimited text, spreadsheets and SAS transport files, as cells of text."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

import charset_normalizer
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from synthgen.errors import SynthgenError

MAX_TABLE_MB = 100
_MAX_TITLE_ROWS = 50
_SEPARATORS = ",;\t|"
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_Grid = list[list[str]]


def read_table(
    path: Path,
    is_heading: Callable[[str], bool],
    sheet: str | None = None,
    advice: str = "Name its columns in a mapping file.",
) -> pd.DataFrame:
    """A file's non-empty rows as text, indexed by row number, with headings as `plain_words` gives them.

    The header is the row in which `is_heading` knows the most cells. That also settles the separator
    or the sheet, and skips titles.
    """
    grids = _read_grids(path, sheet)
    known = {
        (name, number): sum(is_heading(plain_words(cell)) for cell in row)
        for name, grid in grids.items()
        for number, row in enumerate(grid[:_MAX_TITLE_ROWS])
    }
    filled = [row for grid in grids.values() for row in grid[:_MAX_TITLE_ROWS] if "".join(row).strip()]
    if not filled:
        raise SynthgenError(f"{path} is empty.")
    name, header_number = max(known, key=known.__getitem__)
    if not known[name, header_number]:
        raise SynthgenError(
            f"{path} has no heading that synthgen knows. It begins with {', '.join(filled[0])[:100]!r}. "
            + advice
        )
    sheets = sorted({other for (other, _), count in known.items() if count > 1})
    if path.suffix.lower() in _WORKBOOKS and len(sheets) > 1:
        raise SynthgenError(
            f"{path} has tables on the sheets {', '.join(sheets)}. Choose one with `sheet` in a mapping file."
        )
    return _below_header(path, grids[name], header_number)


def plain_words(text: str) -> str:
    """Text without case or punctuation: `Height (cm)` gives `height_cm`."""
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


def _read_grids(path: Path, sheet: str | None) -> dict[str, _Grid]:
    """Each way to see the file as rows of cells: one for each sheet or separator."""
    try:
        if path.stat().st_size > MAX_TABLE_MB * 1e6:
            raise SynthgenError(f"{path} is larger than the limit of {MAX_TABLE_MB} MB for a table.")
        if path.name.lower().endswith((".xpt", ".xpt.gz")):
            frame = pd.read_sas(path, format="xport", encoding="latin-1").round(9)  # it reads 0 as 5e-79
            return {"": [list(frame.columns), *frame.to_numpy().astype(str).tolist()]}
        if path.suffix.lower() in _WORKBOOKS:
            return _read_sheets(path, sheet)
        decoded = charset_normalizer.from_path(path).best()
        if decoded is None:
            raise SynthgenError(f"{path} is not a table. Give CSV, a spreadsheet or XPT.")
        text = str(decoded)
        return {
            mark: list(csv.reader(io.StringIO(text, newline=None), delimiter=mark, skipinitialspace=True))
            for mark in [mark for mark in _SEPARATORS if mark in text] or ","
        }
    except (OSError, EOFError, ValueError, csv.Error, CalamineError) as error:
        raise SynthgenError(f"{path} cannot be read as a table: {error}") from error


def _read_sheets(path: Path, sheet: str | None) -> dict[str, _Grid]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
    if sheet is not None and sheet not in book.sheet_names:
        raise SynthgenError(f"{path} has no sheet {sheet!r}, only {', '.join(book.sheet_names)}.")
    grids = {}
    for name in book.sheet_names if sheet is None else [sheet]:
        rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
        grids[name] = [list(map(str, row)) for row in rows]
    return grids


def _below_header(path: Path, grid: _Grid, header_number: int) -> pd.DataFrame:
    headings = [plain_words(cell) for cell in grid[header_number]]
    rows = {}
    for number, row in enumerate(grid[header_number + 1 :], start=header_number + 2):
        if "".join(row[len(headings) :]).strip():
            raise SynthgenError(
                f"{path} row {number} has {len(row)} cells under {len(headings)} headings. "
                "Put quotes around cells that hold the separator."
            )
        if "".join(row).strip():
            rows[number] = (row + [""] * len(headings))[: len(headings)]
    if not rows:
        raise SynthgenError(f"{path} has headings but no rows.")
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=headings, dtype=object)
