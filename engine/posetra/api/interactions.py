"""``interactions`` and ``explain``."""

import inspect
from collections.abc import Iterable
from dataclasses import asdict, replace

from posetra.errors import InputError
from posetra.itemsets.common import comma_list
from posetra.itemsets.interactions import stored
from posetra.itemsets.interactions.analysis import find_interactions
from posetra.itemsets.interactions.explain import explain_itemset
from posetra.itemsets.interactions.options import Options
from posetra.itemsets.interactions.subjects import Items, Preferences
from posetra.numerics.intervals import USUAL_BETA
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import memory_table
from posetra.readers.transactions.read import read_transactions
from posetra.runtime import using
from posetra.tables.rankings import Rankings
from posetra.tables.result import Result


def interactions(
    data: object,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    max_size: int = 3,
    alpha: float = 0.05,
    correction: str = "holm",
    beta: float = USUAL_BETA,
    min_effect: float = 0.0,
    containing: str | Iterable[str] = (),
    adjust: str | None = None,
    by: str | Iterable[str] | None = None,
    customer: str | None = None,
    direct: bool = False,
    all: bool = False,
    counts: str = "auto",
    threads: int | None = None,
    memory_limit: int | str | None = None,
) -> Result:
    """Test each itemset's θ = Σ ±ln(cell), which for a pair is the log odds ratio, against 0.

    Args:
        data: Transactions, Rankings, or a source that ``read_transactions`` reads without options.
            Or a result of ``interactions``, which the two filters then narrow without a search.
        min_count: The baskets that every proper subset of a candidate must have, or as a share,
            ``min_support``. By default, one that ends soon; ``summary`` says which.
        correction: ``holm``, ``bonferroni``, ``fdr`` or ``none``, over all testable candidates.
        beta: The β-cut that gives θ's interval. The default is the usual 95% interval.
        min_effect: Report only |θ| of at least this.
        containing: Report only itemsets with all of these items. Neither filter changes a p-value.
        adjust: ``size`` compares only baskets with about as many other items.
        by: Test one common θ across the values of this attribute, or of several.
        customer: Test within each value of this attribute, with customers as the independent units.
        direct: Mark the findings that hold when all the others are held fixed.
        all: Report every test, significant or not.
        counts: ``sql``, or ``tiles`` for the tuned path to the same counts.

    Returns:
        ``interactions`` (smallest p first), ``members`` (a row for each finding and item) and
        ``summary``. With ``adjust`` also ``offsets``, and with a product table's groups the pairs
        as ``complements``, ``substitutes`` and ``variety``.
        A row is a ``mirror`` if another says the same of the other value of a two-valued column.
    """
    options = Options(
        min_support=min_support,
        min_count=min_count,
        max_size=max_size,
        alpha=alpha,
        correction=correction,
        beta=beta,
        min_effect=min_effect,
        adjust=adjust,
        by=comma_list(by),
        customer=customer,
        counts=counts,
    )
    with using(threads, memory_limit):
        wanted = item_names(containing)
        if isinstance(data, Result):
            _check_as_run(data, asdict(options) | {"all": all, "direct": direct})
            return stored.narrowed(data, wanted=wanted, min_effect=min_effect)
        subject, options = subject_of(data, options)
        return find_interactions(subject, options, wanted=wanted, all=all, direct=direct)


def explain(
    data: object,
    items: Iterable[str],
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    max_size: int = 3,
    alpha: float = 0.05,
    correction: str = "holm",
    beta: float = USUAL_BETA,
    min_effect: float = 0.0,
    adjust: str | None = None,
    by: str | Iterable[str] | None = None,
    customer: str | None = None,
    direct: bool = False,
    log: object = None,
    counts: str = "auto",
    threads: int | None = None,
    memory_limit: int | str | None = None,
) -> Result:
    """Show what ``interactions``, with the same options, makes of one itemset.

    Args:
        data: As for ``interactions``. A result is read, and not searched again.
        log: With a result, the transactions that it was found in, for the orders and all counts.

    Returns:
        The tables ``cells`` (observed, and expected without the interaction), ``subsets`` (the
        itemset, then its subsets of two or more, each with a ``reason``) and ``summary``. For a
        log of order lines also ``orders``: those that hold the itemset.
    """
    options = Options(
        min_support=min_support,
        min_count=min_count,
        max_size=max_size,
        alpha=alpha,
        correction=correction,
        beta=beta,
        min_effect=min_effect,
        adjust=adjust,
        by=comma_list(by),
        customer=customer,
        counts=counts,
    )
    with using(threads, memory_limit):
        names = item_names(items)
        if isinstance(data, Result):
            _check_as_run(data, asdict(options) | {"direct": direct})
            searched = None if log is None else read_transactions(log)
            return stored.explain_from_run(data, names, searched, min_effect=min_effect)
        if log is not None:
            raise InputError("`log` goes with a result of interactions. Leave it out here.")
        return explain_itemset(*subject_of(data, options), names, direct=direct)


def _check_as_run(run: Result, given: dict[str, object]) -> None:
    """Refuse an option that only a new search could follow."""
    if run.kind != "interactions":
        raise InputError(f"This is a run of {run.kind}. Give data, or a run of interactions.")
    defaults = inspect.signature(interactions).parameters
    for name, value in given.items():
        if name != "min_effect" and value not in (defaults[name].default, run.parameters.get(name)):
            raise InputError(
                f"A run is read and not searched again, so --{name.replace('_', '-')} cannot "
                "change. Leave it out, or give the data in place of the run."
            )


def item_names(items: str | Iterable[str] | None) -> list[str]:
    """One item or several, spelled as the readers spell a cell."""
    given = [items] if isinstance(items, str | int) else () if items is None else items
    return [str(values.text_of(item)) for item in given]


def subject_of(data: object, options: Options, also: str | None = None) -> tuple[Items, Options]:
    """The data with the columns of ``by`` and ``also``, and ``customer`` as the data spell it."""
    kept = ",".join(filter(None, [options.by, also])) or None
    if isinstance(data, Rankings):
        features = memory_table("The rankings' table of features", data.features)
        names = [*features.find(options.by, "--by"), *features.find(also, "--between")]
        return Preferences(
            data, {name: values.texts(data.features[name]) for name in names}
        ), options
    log = read_transactions(data, keep=kept, customer=options.customer)
    return Items(log), replace(options, customer=None if options.customer is None else log.customer)
