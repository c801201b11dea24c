"""What stands in a cell beside an item's name: a quantity, or the other fields of an object."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import excerpt
from posetra.readers.detect.column_names import is_code, is_named
from posetra.tables.origin import Notice


def _with_any_space(*patterns: str) -> tuple[str, ...]:
    """Patterns in which a space also matches one that does not break."""
    return tuple(pattern.replace(" ", "[ \u00a0\u202f]") for pattern in patterns)


_COUNT = r"\d{1,3}(?:[.,]\d+)?"
_TIMES = _with_any_space(
    rf"^{_COUNT} ?(?:×|[xX*] ) *",
    rf"^\({_COUNT} ?[x×]\) *",
    rf"(?: *×| [xX*]) ?{_COUNT}$",
    rf" *\([x×] ?{_COUNT}\)$",
    rf" *\({_COUNT} ?[x×]\)$",
    rf"(?i) *\(?(?:qty|quantity):? ?{_COUNT}\)?$",
)
"""Marks that say 'times', and that may be left out for a quantity of 1."""
_BARE = _with_any_space(
    rf"^{_COUNT}(?:x|\*| ?(?i:pcs?|stk)\.? | ) *",
    rf"^\({_COUNT}\) *",
    rf" *[(\[]{_COUNT}[)\]]$",
    rf" ?[:*] ?{_COUNT}$",
)
"""Marks that could be a part of the name, unless nearly every item has one."""


def quantity_mark(items: Iterable[str]) -> str | None:
    """The pattern of the quantity in names such as '2× Mug' or 'Mug (2)', if items have one.

    The same name must come with different quantities. So '6 x 330ml Cola' stays as it is.
    """
    counts = Counter(filter(None, items))
    common = dict(counts.most_common(1000))
    if not any(re.search(r"\d", item) and re.search(r"[^\W\d]", item) for item in common):
        return None
    for pattern in (*_TIMES, *_BARE):
        marked = [item for item in common if re.search(pattern, item)]
        share = sum(map(common.__getitem__, marked)) / sum(common.values())
        if share < (0.05 if pattern in _TIMES else 0.95):
            continue
        spellings = Counter(re.sub(pattern, "", item) for item in common)
        names = [re.sub(pattern, "", item) for item in marked]
        merged = sum(spellings[name] > 1 for name in names) / len(names)
        worded = all(re.search(r"[^\W\d]", name) for name in names)
        # Bare numbers are quantities only if 1 is the commonest, unlike sizes or years.
        numbers = Counter(re.findall(r"\d+", re.findall(pattern, i)[0])[0] for i in marked)
        counting = 2 * numbers["1"] >= max(numbers.values())
        if pattern in _TIMES:
            # Something is bought singly too, which 'Frame 4 x 6' and 'Frame 4 x 8' never are.
            counting = "1" in numbers or any(name in common for name in names)
        if worded and ((counting and merged >= 0.5) or (pattern in _TIMES and share > 0.95)):
            return pattern
    return None


def without_quantities(names: pa.StringArray, pattern: str) -> pa.StringArray:
    """The names without their ``quantity_mark``. Null where that says that none was bought."""
    marks = pc.struct_field(pc.extract_regex(names, f"(?P<mark>{pattern})"), "mark")
    bought = pc.match_substring_regex(marks, "[1-9]").fill_null(True)
    return pc.if_else(bought, pc.replace_substring_regex(names, pattern, ""), None)


def quantity_notice(items: Iterable[str], pattern: str) -> Notice:
    """The notice that quantities were taken off the items' names."""
    example = next(item for item in items if re.search(pattern, item))
    name = re.sub(pattern, "", example)
    text = f"Took the quantities off the items' names: {excerpt(example)} is {excerpt(name)}."
    return Notice("quantity_in_name", text)


def naming_field(objects: Sequence[dict[str, Any]]) -> str | None:
    """The field that names the item in objects such as {"name": "Mug", "qty": 2}, if one does."""
    fields = Counter(field for found in objects for field, value in found.items() if value)
    usual = [field for field, times in fields.items() if times >= 0.8 * len(objects)]

    def distinct(field: str) -> int:
        return len({str(found.get(field)) for found in objects})

    def is_text(field: str) -> bool:
        return any(isinstance(found.get(field), str) for found in objects)

    recurring = [field for field in usual if distinct(field) < len(objects)]
    for candidates in (
        [field for field in usual if is_named(field, "item name")],
        [field for field in usual if is_named(field, "item")],
        [field for field in recurring if is_text(field) and distinct(field) > 2],
        [field for field in recurring if is_code(field)],
    ):
        if candidates:
            return max(candidates, key=lambda field: (field in recurring, distinct(field)))
    return None
