"""Names that a person would take for one. They stay apart, and the user hears of them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import counted, listing
from posetra.tables.columns import to_numpy
from posetra.tables.origin import Notice


def lookalike_notice(names: pa.StringArray, noun: str) -> list[Notice]:
    """The notice, if distinct names differ only in case, width, spacing or a final full stop."""
    worded = names.filter(pc.invert(pc.ascii_is_decimal(names)))
    if len(worded) < 2:
        return []
    folded = pc.utf8_lower(pc.utf8_normalize(worded, "NFKC"))
    # A single letter's case usually means something, as in the alleles A and a.
    folded = pc.if_else(pc.match_substring_regex(folded, r"(^|=).$"), worded, folded)
    keys = pc.dictionary_encode(pc.replace_substring_regex(folded, r"\s+|\.$", ""))
    group = to_numpy(keys.indices)
    shared = np.flatnonzero(np.bincount(group) > 1)
    if not len(shared):
        return []
    example = sorted(worded.filter(pa.array(group == shared[0])).to_pylist())
    text = f"{listing(example, 4)} look alike, but count as different {noun}"
    if len(shared) > 1:
        text += f", and likewise for {counted(len(shared) - 1, 'other name')}"
    return [Notice("lookalikes", f"{text}. If they are the same, spell them the same.")]
