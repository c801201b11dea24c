"""``information``."""

from collections.abc import Iterable

from posetra.itemsets.information.analysis import split_by_order
from posetra.itemsets.information.states import check_item_count
from posetra.options.information import InformationOptions
from posetra.readers.scan import values
from posetra.readers.transactions.read import read_transactions
from posetra.result import Result
from posetra.runtime import using
from posetra.tables.transactions import Transactions


def information(
    data: object,
    items: Iterable[object] = (),
    *,
    max_size: int = InformationOptions.max_size,
    target: str | int | None = None,
    target_file: object = None,
    customer: str | int | None = None,
    seed: int = InformationOptions.seed,
    counts: str = InformationOptions.counts,
    threads: int | None = None,
    memory_limit: int | str | None = None,
) -> Result:
    """Split the dependence among up to 20 items into that of pairs, of triples, and so on.

    Model k has the greatest entropy among those with the data's counts of all itemsets up to size
    k. Each size gets what its model adds to the one before, in nats.

    Args:
        data: Transactions, or a source that ``read_transactions`` reads without options.
        items: By default the ten commonest, with one value of any categorical column.
        max_size: The largest model to fit. A last row holds all that it leaves.
        target: An outcome's column. The mutual information with it is split instead.
        target_file: The outcomes in a file: a value a line, or an id and a value.
        customer: The column that says whose basket it is. Whole customers are then held out.
        seed: For the held-out rows, and for the simulated tables behind a sparse table's p-values.
        counts: ``sql``, or ``tiles`` for the tuned path to the same counts.

    Returns:
        The tables ``levels``, ``terms`` (the θ of the largest model) and ``summary``.
    """
    options = InformationOptions.among(locals())
    given = [items] if isinstance(items, str) else items
    names = [values.text_of(item) or "" for item in given]
    check_item_count(len(names))
    with using(threads, memory_limit):
        log = read_transactions(data, target=target, target_file=target_file, customer=customer)
        name = None
        if target is not None and isinstance(data, Transactions):
            name = str(target)
        elif target is not None or target_file is not None:
            name = log.target
        return split_by_order(log, names, name, options, values.is_placeholder)
