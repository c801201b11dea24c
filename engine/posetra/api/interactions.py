"""``interactions`` and ``explain``."""

from collections.abc import Iterable

from posetra.itemsets.common import comma_list
from posetra.itemsets.interactions.analysis import find_interactions
from posetra.itemsets.interactions.explain import explain_itemset
from posetra.itemsets.interactions.options import Options
from posetra.itemsets.interactions.subjects import Items, Preferences
from posetra.order.intervals import USUAL_BETA
from posetra.readers.scan import values
from posetra.readers.scan.sheet import table_sheet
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
    all: bool = False,
    counts: str = "auto",
    threads: int | None = None,
    memory_limit: int | str | None = None,
) -> Result:
    """Test each itemset's θ = Σ ±ln(cell), which for a pair is the log odds ratio, against 0.

    Args:
        data: Transactions, Rankings, or a source that ``read_transactions`` reads without options.
        min_count: The baskets that every proper subset of a candidate must have, or as a share,
            ``min_support``. By default, one that ends soon; ``summary`` says which.
        correction: ``holm``, ``bonferroni``, ``fdr`` or ``none``, over all testable candidates.
        beta: The β-cut that gives θ's interval. The default is the usual 95% interval.
        min_effect: Report only |θ| of at least this.
        containing: Report only itemsets with all of these items. Neither filter changes a p-value.
        adjust: ``size`` compares only baskets with about as many other items.
        by: Test one common θ across the values of this attribute, or of several.
        all: Report every test, significant or not.
        counts: ``sql``, or ``tiles`` for the tuned path to the same counts.

    Returns:
        ``interactions`` (smallest p first), ``summary``, and with ``adjust`` also ``offsets``.
        A row is a ``mirror`` if another says the same of the other value of a two-valued column.
    """
    by = comma_list(by)
    options = Options(
        min_support=min_support,
        min_count=min_count,
        max_size=max_size,
        alpha=alpha,
        correction=correction,
        beta=beta,
        min_effect=min_effect,
        adjust=adjust,
        by=by,
        counts=counts,
    )
    with using(threads, memory_limit):
        subject = _subject_of(data, by)
        return find_interactions(subject, options, wanted=_item_names(containing), all=all)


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
    counts: str = "auto",
    threads: int | None = None,
    memory_limit: int | str | None = None,
) -> Result:
    """Show what ``interactions``, with the same options, makes of one itemset.

    Returns:
        The tables ``cells`` (observed, and expected without the interaction), ``subsets`` (the
        itemset, then its subsets of two or more, each with a ``reason``) and ``summary``.
    """
    by = comma_list(by)
    options = Options(
        min_support=min_support,
        min_count=min_count,
        max_size=max_size,
        alpha=alpha,
        correction=correction,
        beta=beta,
        min_effect=min_effect,
        adjust=adjust,
        by=by,
        counts=counts,
    )
    with using(threads, memory_limit):
        return explain_itemset(_subject_of(data, by), options, _item_names(items))


def _item_names(items: str | Iterable[str] | None) -> list[str]:
    """One item or several, spelled as the readers spell a cell."""
    given = [items] if isinstance(items, str | int) else () if items is None else items
    return [str(values.text_of(item)) for item in given]


def _subject_of(data: object, by: str | None) -> Items:
    if not isinstance(data, Rankings):
        return Items(read_transactions(data, keep=by))
    kept = table_sheet("The rankings' table of features", data.features).find(by, "--by")
    return Preferences(data, {name: values.texts(data.features[name]) for name in kept})
