"""The marks in written numbers: signs, a currency, the decimal point and grouped thousands."""

import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, excerpt

_SPACES = "[ '\u00a0\u202f]"


def with_plain_marks(cells: pa.StringArray, name: str, delimiter: str) -> pa.StringArray:
    """The distinct cells of the column ``name``, as a program would write them."""
    if not _any_match(cells, "[^0-9-]|.-" if delimiter == ";" else "[^0-9.-]|.-"):
        return cells
    cells = _without_grouping(_with_plain_signs(cells), delimiter)
    return _with_decimal_points(cells, name, delimiter)


def _with_plain_signs(cells: pa.StringArray) -> pa.StringArray:
    """Drop a column's one currency or per cent sign, and read (5) and 5- as accountants do."""
    # Beside 12%, a bare 0.5 could be a share.
    if not _any_match(cells, "[1-9][^%]*$"):
        cells = pc.replace_substring_regex(cells, f"([0-9]){_SPACES}?%$", r"\1")
    currencies = [sign for sign in "$€£" if _any_match(cells, f"[{sign}]")]
    if len(currencies) == 1:
        sign = f"[{currencies[0]}]"
        cells = pc.replace_substring_regex(
            cells, f"{sign} ?([0-9])|([0-9]){_SPACES}?{sign}", r"\1\2"
        )
    cells = pc.replace_substring(cells, "−", "-")
    return pc.replace_substring_regex(cells, r"^\(([0-9][0-9.,]*)\)$|^([0-9][0-9.,]*)-$", r"-\1\2")


def _without_grouping(cells: pa.StringArray, delimiter: str) -> pa.StringArray:
    """Drop the marks between thousands, where a cell such as 1,234.5 shows which they are."""
    start, two_points = "^[-+]?[1-9][0-9]{0,2}", "|[.][0-9]{3}" if delimiter == ";" else ""
    # Each grouping mark, its decimal mark, and what must follow a first group to prove them.
    for mark, decimal, proof in (
        (_SPACES, "[.,]", ""),
        (",", "[.]", "([.][0-9]|,[0-9]{3})"),
        ("[.]", ",", f"(,[0-9]{two_points})"),
    ):
        group = f"({mark}[0-9]{{3}})"
        if not _any_match(cells, start + group + proof):
            continue
        grouped = pc.match_substring_regex(cells, f"{start}{group}+({decimal}[0-9]+)?$")
        if not _any_match(cells.filter(pc.invert(grouped)), f"[0-9]{mark}[0-9]"):
            return pc.if_else(grouped, pc.replace_substring_regex(cells, mark, ""), cells)
    return cells


def _any_match(cells: pa.StringArray, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())


def _points_may_group(cells: pa.StringArray) -> bool:
    """Whether cells are like 950 and 1.200, as no program writes decimals."""
    others = pc.invert(pc.match_substring_regex(cells, r"^[-+]?[1-9][0-9]{0,2}\.[0-9]{3}$"))
    whole_only = not _any_match(cells.filter(others), r"[0-9][.,][0-9]")
    return whole_only and _any_match(cells, r"\.[0-9]{2}0$") and _any_match(cells, r"^-?[0-9]+$")


def _with_decimal_points(cells: pa.StringArray, name: str, delimiter: str) -> pa.StringArray:
    """Read 1,5 as 1.5, unless the comma could as well group thousands."""
    if delimiter == ";" and _points_may_group(cells):
        dotted = cells.filter(pc.match_substring_regex(cells, r"[0-9]\.[0-9]"))
        raise _either_mark(name, dotted[0].as_py(), "point")
    commas = cells.filter(pc.match_substring_regex(cells, r"^[-+]?[0-9]*,[0-9]+([eE].*)?$"))
    if not len(commas):
        return cells
    points = _any_match(cells, r"[0-9]\.[0-9]")
    grouped = pc.all(pc.match_substring_regex(commas, r"^[-+]?[1-9][0-9]{0,2},[0-9]{3}$")).as_py()
    if points or (grouped and delimiter != ";"):
        raise _either_mark(name, commas[0].as_py(), "comma")
    return pc.replace_substring(cells, ",", ".", max_replacements=1)


def _either_mark(name: str, cell: str, mark: str) -> InputError:
    return InputError(
        f"Column {excerpt(name)} has {excerpt(cell)}, whose {mark} may mark decimals or thousands. "
        "Save the column with one decimal mark and no grouping."
    )
