"""The ``decompose`` command."""

from typing import Annotated, Literal

import posetra
from posetra import database
from posetra.options.shared import Alpha, Counts

from . import delivery, loading
from .application import app, command
from .inputs.baskets import BasketInput
from .inputs.source import Input
from .options import Data, MinCount, MinSupport, Output, option


@command(app, "decompose example:ten-baskets --min-support 0.2")
def decompose(
    *,
    data: Data = None,
    min_support: MinSupport = None,
    min_count: MinCount = None,
    df: Annotated[
        Literal["published", "1"], option(None, "Degrees of freedom: the nodes less one, or 1.")
    ] = "published",
    alpha: Alpha = 0.05,
    poset: Annotated[
        Literal["subset", "prefix", "divides"], option(None, "The order between the baskets.")
    ] = "subset",
    edges: Annotated[
        str | None, option(None, "Any other order, as pairs: below, above.", metavar="FILE")
    ] = None,
    counts: Counts = "auto",
    reading: Input,
    baskets: BasketInput,
    output: Output,
) -> None:
    """Score each frequent basket by the information that it adds to those below it."""
    delivery.check(output, [data, edges])
    database.warm_up()
    log = loading.transactions(
        data, reading, baskets, output.store, sequences=poset == "prefix", spare_columns=False
    )
    result = posetra.decompose(
        log,
        min_support=min_support,
        min_count=min_count,
        df=df,
        alpha=alpha,
        poset=poset,
        edges=edges,
        counts=counts,
    )
    delivery.deliver(result, output)
