"""``decompose``."""

from posetra.itemsets.decompose.analysis import decompose_log
from posetra.options.decompose import DecomposeOptions
from posetra.readers.edges import read_edges
from posetra.readers.transactions.read import read_transactions
from posetra.result import Result
from posetra.runtime import using


def decompose(
    data: object,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    df: str | int = DecomposeOptions.df,
    alpha: float = DecomposeOptions.alpha,
    poset: str = DecomposeOptions.poset,
    edges: object = None,
    counts: str = DecomposeOptions.counts,
    threads: int | None = None,
    memory_limit: int | str | None = None,
) -> Result:
    """Score each frequent basket by the information that is lost when its θ is set to 0.

    The nodes are the distinct non-empty baskets that reach the threshold, above a ⊥ that takes the
    rest. G = 2·N·KL is tested against χ², and multiplied by the number of nodes |S|.

    Args:
        data: Transactions, or a source that ``read_transactions`` reads without options.
        min_support: The threshold as a share of the baskets. By default 0.0001, and two baskets.
        df: ``published`` for |S| - 1 degrees of freedom, or 1 for the likelihood-ratio test.
        poset: The order: ``subset``, ``prefix`` (of sequences) or ``divides`` (of integers).
        edges: Pairs (below, above) that give the order instead, as a file, a table or a list.
        counts: ``sql``, or ``tiles`` for the tuned path to the same counts.

    Returns:
        The tables ``nodes`` (highest score first), ``edges`` and ``summary``.
    """
    options = DecomposeOptions.among(locals() | {"df": str(df)})
    with using(threads, memory_limit):
        graph = None if edges is None else read_edges(edges)
        log = read_transactions(data, sequences=poset == "prefix", spare_columns=False)
        return decompose_log(log, options, graph)
