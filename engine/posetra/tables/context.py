"""The circumstances of each ranking: when it was made, and which other rows it may depend on."""

import re
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.numerics.arrays import Floats, Ids
from posetra.tables.columns import to_numpy
from posetra.tables.names import words_of

EMPTY = -1
"""The code of an empty cell."""
TRUE = 1
"""The code of true, yes or 1 in a column of two values."""

_UNIT = re.compile(
    r"(?!(is|has|n|num|number|by|per) )(\w+ )*?"
    r"(?P<noun>prompt|question|query|instruction|task|problem|instance|item|example|document"
    r"|passage|data ?set|benchmark|scenario|conversation|session|battle|judge|worker|rater"
    r"|annotator|label+er|grader|evaluator|assessor|reviewer|panel+ist|taster|user|voter"
    r"|respondent|participant|subject|customer|farm|farmer)s?"
    r"( ?(id|uid|uuid|idx|index|key|code|hash|no|nr|num|number|name|text))?"
)


@dataclass(frozen=True, eq=False)
class Context:
    """Columns that hold no part of the outcome. Each array has one value for each ranking."""

    codes: dict[str, Ids] = field(default_factory=dict)
    """The columns whose values repeat, such as a prompt or a judge, as ``coded`` numbers them."""
    groups: tuple[str, ...] = ()
    """Those of them that ``--groups`` named."""
    time: str | None = None
    """The column of times."""
    days: Floats | None = None
    """Its values in days, with NaN for an empty one."""

    def take(self, rows: Ids) -> Self:
        """These rows, in this order."""
        return replace(
            self,
            codes={name: codes[rows] for name, codes in self.codes.items()},
            days=None if self.days is None else self.days[rows],
        )


def coded(texts: pa.Array) -> Ids:
    """Number the distinct texts from 0: whole numbers in their order, and false before true."""
    values = pc.unique(texts).drop_null()
    digits = pc.if_else(pc.ascii_is_decimal(values), pc.binary_length(values), 0)
    keys = pa.table({"digits": digits, "text": values})
    order = pc.sort_indices(keys, [("digits", "ascending"), ("text", "ascending")])
    codes: Ids = to_numpy(pc.index_in(texts, values.take(order)).fill_null(EMPTY))
    return codes.astype(np.int32, copy=False)


def is_named_as_unit(column: str) -> bool:
    """Whether a name, such as ``judge`` or ``promptId``, says that its rows belong together."""
    return bool(_UNIT.fullmatch(" ".join(words_of(column))))


def plural_of(column: str) -> str:
    """What to call a column's groups: 'judges' for ``judge_id``, and else 'values of c7'."""
    match = _UNIT.fullmatch(" ".join(words_of(column)))
    return re.sub("y$", "ie", match["noun"]) + "s" if match else f"values of {column}"
