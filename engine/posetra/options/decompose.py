"""The options of ``decompose``."""

from dataclasses import dataclass
from typing import Annotated, Literal

from posetra.errors import InputError
from posetra.options.declaring import Option
from posetra.options.shared import Alpha, Counts, Threshold
from posetra.remedies import Remedy, flag


@dataclass(frozen=True, kw_only=True)
class DecomposeOptions(Threshold):
    """The options of ``decompose``."""

    df: Annotated[
        Literal["published", "1"], Option("Degrees of freedom: the nodes less one, or 1.")
    ] = "published"
    alpha: Alpha = 0.05
    poset: Annotated[
        Literal["subset", "prefix", "divides"], Option("The order between the baskets.")
    ] = "subset"
    edges: Annotated[
        str | None, Option("Any other order, as pairs: below, above.", metavar="FILE")
    ] = None
    counts: Counts = "auto"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.edges is not None and self.poset != "subset":
            raise InputError(
                f"{flag('edges')} and {flag('poset')} both give the order. Keep one.",
                Remedy(poset=None),
                Remedy(edges=None),
            )
