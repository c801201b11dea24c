"""``interactions`` and ``explain``."""

from collections.abc import Iterable
from dataclasses import replace

from posetra.errors import InputError
from posetra.itemsets.design.choice import choose_design
from posetra.itemsets.design.profile import LogProfile
from posetra.itemsets.design.record import Design
from posetra.itemsets.interactions import stored
from posetra.itemsets.interactions.analysis import find_interactions
from posetra.itemsets.interactions.explain import explain_itemset
from posetra.itemsets.interactions.serial import check_serial
from posetra.itemsets.interactions.subjects import Items, Preferences
from posetra.itemsets.levels.analysis import find_at_levels
from posetra.itemsets.levels.explain import explain_at_levels, explain_from_levels
from posetra.itemsets.levels.hierarchy import has_levels
from posetra.numerics.blas import single_blas
from posetra.options.interactions import (
    ExplainOptions,
    InteractionsOptions,
    SearchOptions,
)
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import memory_table
from posetra.readers.transactions.read import read_transactions
from posetra.remedies import Remedy, flag
from posetra.result import Result
from posetra.runtime import using
from posetra.tables.origin import Notice
from posetra.tables.rankings import Rankings
from posetra.tables.transactions import Transactions

_WITH_GAPS = (
    "The table has gaps, so each customer is a stratum, and the findings are about these customers."
)


def interactions(
    data: object,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    max_size: int = SearchOptions.max_size,
    alpha: float = SearchOptions.alpha,
    correction: str = SearchOptions.correction,
    beta: float = SearchOptions.beta,
    min_effect: float = SearchOptions.min_effect,
    containing: str | Iterable[str] = (),
    adjust: str | None = SearchOptions.adjust,
    by: str | Iterable[str] | None = None,
    customer: str | None = None,
    serial: bool = False,
    direct: bool = False,
    all: bool = False,
    counts: str = SearchOptions.counts,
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
        adjust: ``auto`` holds fixed what the data call for: basket size, customers' habits, time
            and place. ``size`` holds size, and ``none`` only what ``by`` and ``customer`` name.
        by: Test one common θ across the values of this attribute, or of several.
        customer: The attribute that says whose order it is, where ``auto`` has not found it.
        serial: The rows are consecutive moments of one recording.
        direct: Mark the findings that hold when all the others are held fixed.
        all: Report every test, significant or not.
        counts: ``sql``, or ``tiles`` for the tuned path to the same counts.

    Returns:
        ``interactions`` (smallest p first), ``members`` (a row for each finding and item) and
        ``summary``. Unless ``adjust`` is ``none``, also ``explained`` (what the plain test finds
        and the design accounts for) and the ``ladders`` of the leading pairs. In strata of size
        also ``offsets``, and with a product table's groups the pairs as ``complements``,
        ``substitutes`` and ``variety``.
        A log with ``item_levels`` is searched at every level, as one family. A row then has its
        ``level`` and the findings ``beneath`` it, and ``coverage`` says how much each level tested.
        A row is a ``mirror`` if another says the same of the other value of a two-valued column.
    """
    options = InteractionsOptions.among(locals())
    with using(threads, memory_limit):
        options = replace(options, containing=item_names(options.containing))
        if isinstance(data, Result):
            _check_as_run(data, options)
            return stored.narrowed(data, wanted=list(options.containing), min_effect=min_effect)
        subject, design = prepared(data, options)
        find = find_at_levels if has_levels(subject) else find_interactions
        with single_blas():
            return find(subject, design, options)


def explain(
    data: object,
    items: Iterable[str],
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    max_size: int = SearchOptions.max_size,
    alpha: float = SearchOptions.alpha,
    correction: str = SearchOptions.correction,
    beta: float = SearchOptions.beta,
    min_effect: float = SearchOptions.min_effect,
    adjust: str | None = SearchOptions.adjust,
    by: str | Iterable[str] | None = None,
    customer: str | None = None,
    serial: bool = False,
    direct: bool = False,
    log: object = None,
    counts: str = SearchOptions.counts,
    threads: int | None = None,
    memory_limit: int | str | None = None,
) -> Result:
    """Show what ``interactions``, with the same options, makes of one itemset.

    Args:
        data: As for ``interactions``. A result is read, and not searched again.
        log: With a result, the transactions that it was found in, for the orders and all counts.

    Returns:
        The tables ``cells`` (observed, and expected without the interaction), ``subsets`` (the
        itemset, then its subsets of two or more, each with a ``reason``), ``ladder`` (its lift,
        split into what each thing held fixed makes, and the link itself) and ``summary``. For a
        log of order lines also ``orders``: those that hold the itemset.
    """
    options = ExplainOptions.among(locals())
    with using(threads, memory_limit):
        names = list(item_names(items))
        if isinstance(data, Result):
            _check_as_run(data, options)
            searched = None if log is None else read_transactions(log)
            if "nodes" in data:
                return explain_from_levels(data, names, searched, min_effect)
            return stored.explain_from_run(data, names, searched, min_effect=min_effect)
        if log is not None:
            raise InputError("`log` goes with a result of interactions. Leave it out here.")
        subject, design = prepared(data, options)
        answer = explain_at_levels if has_levels(subject) else explain_itemset
        return answer(subject, design, options, names)


def _check_as_run(run: Result, options: SearchOptions) -> None:
    """Refuse an option that only a new search could follow."""
    if run.kind != "interactions":
        raise InputError(f"This is a run of {run.kind}. Give data, or a run of interactions.")
    defaults = InteractionsOptions().parameters()
    ran_with = run.parameters | {"adjust": run.parameters["adjust"] or "none"}
    for name, value in options.parameters().items():
        narrows = name in ("min_effect", "containing")
        if not narrows and value not in (defaults[name], ran_with.get(name)):
            raise InputError(
                f"A run is read and not searched again, so {flag(name)} cannot "
                "change. Leave it out, or give the data in place of the run.",
                Remedy(**{name: None}),
            )


def item_names(items: str | Iterable[str] | None) -> tuple[str, ...]:
    """One item or several, spelled as the readers spell a cell."""
    given = [items] if isinstance(items, str | int) else () if items is None else items
    return tuple(str(values.text_of(item)) for item in given)


def prepared(
    data: object, options: SearchOptions, between: tuple[str, ...] = ()
) -> tuple[Items, Design]:
    """What is to be searched, and the design to test it under."""
    subject: Items
    customer, adjust = options.customer, options.adjust
    if isinstance(data, Rankings):
        subject, adjust = _preferences(data, options, between), "none"
    elif isinstance(data, Transactions):
        subject = Items(data)
    else:
        kept = (*options.by, *between) or None
        log = read_transactions(data, keep=kept, customer=customer, spare_columns=adjust == "auto")
        subject, customer = Items(log), None if customer is None else log.customer
    if options.serial:
        check_serial(subject.data)
    compared = tuple(subject.data.attributes[at] for at in subject.data.find_attributes(between))
    profile = LogProfile(subject.data, compared)
    design = choose_design(
        profile, adjust=adjust, by=options.by, customer=customer, serial=options.serial
    )
    if subject.gaps and design.customers_are_units:
        # The regressions within customers cannot leave out a row for some itemsets only.
        design = replace(
            design,
            customers_as="strata",
            one_offs=0,
            reasons={**design.reasons, "habits": _WITH_GAPS},
        )
        origin = subject.data.origin.noting(Notice("gaps_within_customers", _WITH_GAPS))
        subject.data = replace(subject.data, origin=origin)
    return subject, design


def _preferences(data: Rankings, options: SearchOptions, between: tuple[str, ...]) -> Preferences:
    if options.adjust == "size":
        raise InputError(
            f"Rankings have no basket size. Leave out {flag('adjust', 'size')}.",
            Remedy(adjust=None),
        )
    if options.customer:
        raise InputError(
            f"Rankings have no customers' baskets. Leave out {flag('customer')}.",
            Remedy(customer=None),
        )
    features = memory_table("The rankings' table of features", data.features)
    names = [*features.find(options.by, flag("by")), *features.find(between, flag("between"))]
    return Preferences(data, {name: values.texts(data.features[name]) for name in names})
