"""``consensus``: one order for all the rows."""

from posetra.ranking.consensus import consensus_of
from posetra.readers.rankings.read import read_rankings
from posetra.tables.result import Result


def consensus(
    data: object, *, beta: float | None = None, rule: str = "dominance", complete: bool = False
) -> Result:
    """The partial order that all the rows support together, whatever their features.

    ``data`` is Rankings, or a source that ``read_rankings`` reads without options. β is 0.1465 by
    default. The tables are those of ``LabelRanker.predict_partial``, for one query.
    """
    return consensus_of(read_rankings(data), beta=beta, rule=rule, complete=complete)
