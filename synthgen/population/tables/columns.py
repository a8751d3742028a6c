"""Finding synthgen's columns in a table of text, and reading their numbers in synthgen's units."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from synthgen.config.tables import TableMapping
from synthgen.errors import SynthgenError, nearest_name
from synthgen.population.people import LeftOut, Rows, describe
from synthgen.population.tables.reader import plain_words

_DIMENSIONS = (
    {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "ft": 304.8},
    {"kg": 1.0, "lb": 0.45359237, "g": 0.001, "st": 6.35029318, "hg": 0.1},
    {"deg": 1.0, "rad": math.degrees(1)},
    {"years": 1.0},
)
_SPELLINGS = {
    "mm": "millimetres millimeters", "cm": "cms centimetres centimeters", "m": "metres meters",
    "in": 'inch inches "', "ft": "feet '", "kg": "kgs kilos kilograms", "lb": "lbs pounds", "g": "grams",
    "st": "stone", "hg": "", "deg": "degrees °", "rad": "radians", "years": "year yrs yr y",
}  # fmt: skip
_UNIT_OF_WORD = {word: unit for unit, others in _SPELLINGS.items() for word in (unit, *others.split())}
_USUAL_UNITS = ("deg", "years")  # a length or a weight has no usual unit
_SYNONYMS = {
    "gender": "sex", "stature": "height", "mass": "weight", "hips": "hip", "biceps": "bicep",
    "sample": "survey",
}  # fmt: skip
_FILLER_WORDS = ("circumference", "circ", "girth", "body", "camera", "angle", "in")
_MISSING = ("", "na", "n_a", "nan", "null", "none", "missing")
_NUMBERS = {
    mark: re.compile(rf"([-+]?(?:\d{{1,3}}(?:[ '{other}]\d{{3}})+|\d*)(?:[{mark}]\d*)?(?:e[-+]?\d+)?) ?(\D*)")
    for mark, other in (".,", ",.")
}


@dataclass
class Table:
    """Cells of text under synthgen's names, and the reason against each row that is left out."""

    label: str
    cells: pd.DataFrame  # indexed by the name of each row
    units: dict[str, str | None]
    decimal_mark: str
    ignored_headings: list[str]
    left_out: dict[str, LeftOut]

    def numbers(self, name: str) -> pd.Series:
        """A column in the unit that its name ends with. A row with anything else in it is left out."""
        cells = self.cells[name]
        values = cells.map({cell: self._number(name, cell) for cell in set(cells)}).astype(float)
        blank = cells.isin([cell for cell in set(cells[values.isna()]) if plain_words(cell) in _MISSING])
        self.leave_out(values.isna() & ~blank, f"{name} is not a number", name)
        return values

    def leave_out(self, rows: pd.Series, reason: str, shown: str | None = None) -> None:
        """Record a reason against some rows, with their cell in column `shown`. A row's first one counts."""
        for row in rows.index[rows]:
            value = "" if shown is None else f" ({self.cells[shown][row]!r})"
            self.left_out.setdefault(row, LeftOut(row + value, reason))

    def kept(self, values: pd.DataFrame) -> pd.DataFrame:
        """The rows of `values` that are not left out. There must be some."""
        rows = values.drop(index=list(self.left_out))
        if rows.empty:
            reasons = describe(list(self.left_out.values()))
            raise SynthgenError("\n".join([f"{self.label} has no usable row.", *reasons]))
        return rows

    def check_unit(self, name: str, median: float, usual: float, tolerance: float) -> None:
        """Refuse a column whose median is more than `tolerance` times too large or too small."""
        if math.isnan(median) or usual / tolerance <= median <= usual * tolerance:
            return
        factors = unit_factors(name)
        written = median / factors.get(self.units[name] or "", 1.0)
        likely = [unit for unit, factor in factors.items() if 0.7 < written * factor / usual < 1.4]
        raise SynthgenError(
            f"{self.label}: read in {self.units[name]}, {name} has a median of {median:.4g} where about "
            f"{usual:.4g} is expected. "
            + (f"Is it in {likely[0]}? " if likely else "Check its unit. ")
            + f"Correct the heading, or put `columns: {{{name}: {{unit: ...}}}}` in a mapping file."
        )

    def _number(self, name: str, cell: str) -> float:
        marks = _marks_allowing(cell)
        mark = marks if len(marks) == 1 else self.decimal_mark
        match = _NUMBERS[mark].fullmatch(cell)
        if not match or not re.match(r"[^e]*\d", match[1]):
            return math.nan
        digits = re.sub(rf"[^-+e\d{mark}]", "", match[1]).replace(",", ".")
        factors = unit_factors(name)
        if not factors:
            return math.nan if match[2] else float(digits)
        unit = _UNIT_OF_WORD.get(match[2], "") if match[2] else self.units[name]
        if unit is None:
            stem, _ = _split_unit(name)
            raise SynthgenError(
                f"{self.label} does not say in which unit {stem} is. End its heading with one of "
                f"{', '.join(factors)}, or put `columns: {{{name}: {{unit: ...}}}}` in a mapping file."
            )
        return float(digits) * factors.get(unit, math.nan)


def unit_factors(name: str) -> dict[str, float]:
    """What turns each unit into the one that `name` ends with. Empty for a plain number."""
    own = name.rpartition("_")[2]
    sizes = next((sizes for sizes in _DIMENSIONS if own in sizes), {})
    return {unit: size / sizes[own] for unit, size in sizes.items()}


class Headings:
    """Which of some names each heading stands for, by a mapping or by its own words."""

    def __init__(self, names: Collection[str], mapping: TableMapping) -> None:
        for name in mapping.columns:
            if name not in names:
                raise SynthgenError(
                    f"The mapping names an unknown column, {name}. Did you mean {nearest_name(name, names)}?"
                )
        self.mapped = {
            plain_words(column.heading): name for name, column in mapping.columns.items() if column.heading
        }
        self._by_stem = {_split_unit(name)[0]: name for name in names if name not in self.mapped.values()}

    def name_of(self, heading: str) -> str | None:
        stem = _split_unit(heading)[0]
        plainer = "_".join(_SYNONYMS.get(word, word) for word in stem.split("_") if word not in _FILLER_WORDS)
        return self.mapped.get(heading) or self._by_stem.get(stem) or self._by_stem.get(plainer)


def named_columns(label: str, text: pd.DataFrame, names: Collection[str], mapping: TableMapping) -> Table:
    """The columns of `text` that hold any of `names`, by the mapping or by their own headings."""
    known = Headings(names, mapping)
    for heading in known.mapped:
        if heading not in text.columns:
            raise SynthgenError(
                f"{label} has no column {heading}. Did you mean {nearest_name(heading, text.columns)}?"
            )
    headings: dict[str, str] = {}
    for heading in text.columns:
        if name := known.name_of(heading):
            if name in headings:
                raise SynthgenError(
                    f"{label} has two columns for {name}, {headings[name]} and {heading}. Rename one."
                )
            headings[name] = heading
    if not headings:
        raise SynthgenError(f"{label} has no column that synthgen can use. Name them in a mapping file.")
    cells = pd.DataFrame({name: text[headings[name]].map(_tidy) for name in names if name in headings})
    cells.index = [row if isinstance(row, str) else f"{label} row {row}" for row in cells.index]
    unit_row = {name: _UNIT_OF_WORD.get(cells[name].iloc[0].strip("()[]")) for name in cells}
    if any(unit_row.values()) and not re.search(r"\d", "".join(cells.iloc[0])):
        cells = cells.iloc[1:]
    else:
        unit_row = {}
    units = {name: _unit(label, name, heading, unit_row, mapping) for name, heading in headings.items()}
    mark = mapping.decimal_mark or _decimal_mark(label, set(cells.to_numpy().ravel()))
    ignored = [heading for heading in text.columns if heading and not known.name_of(heading)]
    return Table(label, cells, units, mark, ignored, {})


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-").strip().casefold()


def _split_unit(heading: str) -> tuple[str, str | None]:
    """`waist_cm` gives `waist` and `cm`."""
    words = heading.split("_")
    unit = _UNIT_OF_WORD[words.pop()] if words[-1] in _UNIT_OF_WORD else None
    return "_".join(words), unit


def _unit(
    label: str, name: str, heading: str, unit_row: Mapping[str, str | None], mapping: TableMapping
) -> str | None:
    factors = unit_factors(name)
    configured = mapping.columns[name].unit if name in mapping.columns else None
    usual = next((unit for unit in _USUAL_UNITS if unit in factors), None)
    unit = configured or unit_row.get(name) or _split_unit(heading)[1] or usual
    if factors and unit and unit not in factors:
        raise SynthgenError(f"{label}: {heading} cannot be in {unit}, only in {', '.join(factors)}.")
    return unit


def _decimal_mark(label: str, cells: Iterable[str]) -> str:
    """The mark for cells such as 1,805 that are numbers under either, as the other cells use it."""
    marks_of = {cell: _marks_allowing(cell) for cell in cells if re.search(r"\d[.,]\d", cell)}
    proven = {marks for marks in marks_of.values() if len(marks) == 1}
    unclear = sorted(cell for cell, marks in marks_of.items() if len(marks) == 2 and "," in cell)
    if len(proven) != 1 and unclear:
        raise SynthgenError(
            f"{label}: the comma in {unclear[0]!r} may mark decimals or thousands. "
            'Put `decimal_mark: ","` or `decimal_mark: "."` in a mapping file.'
        )
    return "," if proven == {","} else "."


def _marks_allowing(cell: str) -> str:
    return "".join(mark for mark, number in _NUMBERS.items() if number.fullmatch(cell))


def combine(parts: Sequence[tuple[Table, pd.DataFrame]]) -> Rows:
    """The kept rows of several tables, each given with its values."""
    frame = pd.concat([table.kept(values) for table, values in parts])
    return Rows(
        frame.dropna(axis="columns", how="all"),
        [item for table, _ in parts for item in table.left_out.values()],
        sorted({heading for table, _ in parts for heading in table.ignored_headings}),
    )
