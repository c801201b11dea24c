"""The options that several analyses have."""

from dataclasses import dataclass
from typing import Annotated, Literal

from posetra.errors import InputError
from posetra.options.declaring import Option, Options, between, column, columns, whole
from posetra.remedies import Remedy, flag

RESOURCES = "Resources"

Alpha = Annotated[float, Option("The significance level.", between(0, 1, "()"))]
Seed = Annotated[int, Option("The seed of every random choice.", whole(0, 2**32 - 1))]
Counts = Annotated[
    Literal["auto", "sql", "tiles"],
    Option("Count in SQL, or by the tuned path to the same integers.", topic=RESOURCES),
]
Adjust = Annotated[
    Literal["auto", "size", "none"],
    Option(
        "What to hold fixed besides the columns that you name: what the data call for, "
        "basket size, or nothing."
    ),
]
By = Annotated[tuple[str, ...], columns("Compare only baskets that agree in these columns.")]
Customer = Annotated[str | None, column("Whose order it is.", topic="Describing transactions")]
Time = Annotated[str | None, column("When an order or a game took place.", topic="Input")]
Transpose = Annotated[
    bool | None, Option("The table's columns are the baskets, or the tests.", topic="Input")
]


@dataclass(frozen=True, kw_only=True)
class Threshold(Options):
    """How often an itemset must occur, in one of two ways."""

    min_support: Annotated[
        float | None, Option("The threshold as a share of all baskets.", between(0, 1))
    ] = None
    min_count: Annotated[
        int | None,
        Option("The threshold in baskets. By default one is chosen, and printed.", whole(1)),
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_support is not None and self.min_count is not None:
            raise InputError(
                f"{flag('min_support')} and {flag('min_count')} set the same threshold. "
                "Give one of them.",
                Remedy(min_support=None),
                Remedy(min_count=None),
            )
