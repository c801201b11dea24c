"""Names that a person would take for one, or for nothing. They stay, and the user hears of them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import counted, excerpt, listing
from posetra.numerics.arrays import blocks
from posetra.remedies import flag
from posetra.tables.origin import Notice

_NOTHING = r"(?i)^(.*=)?((?-i:NA)|<na>|#?n/a|nan|null|\\n)$|^none$"


def placeholder_notice(items: pa.Array | pa.ChunkedArray) -> list[Notice]:
    """The notice, if items are called what programs write for an empty cell."""
    found = items.filter(pc.match_substring_regex(items, _NOTHING)).to_pylist()
    if not found:
        return []
    listed = ",".join(dict.fromkeys(name.rpartition("=")[2] for name in found))
    text = (
        f"Kept {listing(found, 4)} among the items. If that stands for nothing, give "
        f"{flag('na_values')} {listed if listed.isalnum() else excerpt(listed)}."
    )
    return [Notice("placeholder_item", text)]


def lookalike_notice(names: pa.StringArray, noun: str, *, loosely: bool = False) -> list[Notice]:
    """The notice, if distinct names differ only in case, width, spacing or a final '.' or '.0'.

    ``loosely`` adds accents and punctuation, by which the names of teams and models often vary.
    """
    fold = _bare if loosely else _folded
    has_floats = pc.any(pc.ends_with(names, ".0")).as_py()
    numeric = pc.ascii_is_decimal(names)
    all_worded = has_floats or not pc.any(numeric).as_py()
    worded = names if all_worded else names.filter(pc.invert(numeric))
    if len(worded) < 2:
        return []
    # In blocks and by hashes, so that a million names take little memory.
    parts = (fold(worded[part]).to_pylist() for part in blocks(len(worded), 20_000))
    keys = np.fromiter((hash(key) for part in parts for key in part), np.int64, len(worded))
    ordered = np.sort(keys)
    shared = np.unique(ordered[1:][ordered[1:] == ordered[:-1]])
    if not len(shared):
        return []
    example = sorted(
        worded.filter(pa.array(keys == keys[np.isin(keys, shared).argmax()])).to_pylist()
    )
    text = f"{listing(example, 4)} look alike, but count as different {noun}"
    if len(shared) > 1:
        text += f", and likewise for {counted(len(shared) - 1, 'other name')}"
    return [Notice("lookalikes", f"{text}. If they are the same, spell them the same.")]


def _folded(names: pa.StringArray) -> pa.StringArray:
    folded = pc.utf8_lower(pc.utf8_normalize(names, "NFKC"))
    folded = pc.replace_substring_regex(folded, "[‘’]", "'")
    folded = pc.replace_substring_regex(folded, "[‐–—]", "-")
    # A single letter's case usually means something, as in the alleles A and a.
    folded = pc.if_else(pc.match_substring_regex(folded, r"(^|=).$"), names, folded)
    return pc.replace_substring_regex(folded, r"\s+|\.0?$", "")


def _bare(names: pa.StringArray) -> pa.StringArray:
    """Without accents and punctuation, but for a decimal point and the signs of C# and C++."""
    plain = pc.replace_substring_regex(_folded(names), r"(\d)[.,](\d)", r"\1·\2")
    plain = pc.replace_substring_regex(pc.utf8_normalize(plain, "NFKD"), r"[^\pL\pN\pS#·]", "")
    return pc.if_else(pc.less(pc.utf8_length(plain), 2), names, plain)
