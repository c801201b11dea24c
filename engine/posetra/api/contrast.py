"""``contrast``."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, cast

import numpy as np

from posetra.errors import InputError, check_choice, check_range, check_seed, check_whole
from posetra.itemsets.common import comma_list
from posetra.itemsets.contrast.analysis import find_contrasts
from posetra.itemsets.contrast.classes import classes_of
from posetra.numerics.arrays import Mask
from posetra.numerics.exact import Alternative
from posetra.readers.scan import values
from posetra.readers.scan.containers import column_of
from posetra.readers.transactions.read import read_transactions
from posetra.readers.transactions.targets import Outcomes, with_outcomes
from posetra.remedies import flag
from posetra.runtime import using
from posetra.tables.columns import to_numpy
from posetra.tables.origin import Notice
from posetra.tables.result import Result
from posetra.tables.transactions import Transactions

_USUAL_PERMUTATIONS = 1000


def contrast(
    data: object,
    *,
    target: Any = None,
    target_file: object = None,
    positive: object = None,
    method: str = "lamp",
    alternative: str = "two-sided",
    permutations: int | Iterable[Any] = _USUAL_PERMUTATIONS,
    alpha: float = 0.05,
    max_size: int | None = None,
    by: str | Iterable[str] | None = None,
    adjust: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    memory_limit: int | str | None = None,
) -> Result:
    """Test every closed itemset against an outcome, at a family-wise error rate of ``alpha``.

    Args:
        data: Transactions, or a source that ``read_transactions`` reads without options.
        target: The outcome's column, or the outcomes themselves in the baskets' order.
        target_file: The outcomes in a file: a value a line, or an id and a value.
        positive: The class to contrast with the rest. By default 1, true or yes.
        method: ``lamp``, or ``westfall-young``, which is slower and finds a little more.
        alternative: ``two-sided``, ``greater`` (more often positive) or ``less``.
        permutations: How many to draw from ``seed``, or the permuted outcomes, one in each row.
        max_size: Test all itemsets of up to this many items, in place of the closed ones.
        by: Compare only baskets that agree in these columns.
        adjust: ``size`` compares only baskets with the same number of items.

    Returns:
        The tables ``patterns`` (the significant ones, smallest p first) and ``summary``. A pattern
        is ``informative`` if its p is below that of each significant sub-pattern of its direction.
        With ``by`` or ``adjust``, ``odds_ratio`` is the one that the strata have in common.
    """
    check_choice("method", method, ("lamp", "westfall-young"))
    check_choice("alternative", alternative, ("two-sided", "greater", "less"))
    check_range("alpha", alpha, 0, 1, ends="()")
    check_whole("max_size", max_size, 1)
    check_whole("permutations", None if isinstance(permutations, Iterable) else permutations, 1)
    check_seed(seed)
    if adjust is not None:
        check_choice("adjust", adjust, ("size",))
    by = comma_list(by)
    with using(threads, memory_limit):
        log, name = _with_target(data, target, target_file, by)
        if method == "lamp":
            log = replace(log, origin=log.origin.noting(*_unused_options(permutations, seed)))
        wanted = None if positive is None else values.text_of(positive) or ""
        classes = classes_of(log, name, wanted, by=by, adjust=adjust)
        if isinstance(permutations, Iterable):
            permutations = (_is_positive(row, classes.positive) for row in permutations)
        return find_contrasts(
            classes,
            method=method,
            alternative=cast(Alternative, alternative),
            permutations=permutations,
            alpha=alpha,
            max_size=max_size,
            seed=seed,
        )


def _unused_options(permutations: object, seed: int) -> list[Notice]:
    flags = []
    if isinstance(permutations, Iterable) or permutations != _USUAL_PERMUTATIONS:
        flags.append(flag("permutations"))
    if seed:
        flags.append(flag("seed"))
    if not flags:
        return []
    text = (
        f"LAMP permutes nothing, so the result is the same without {' and '.join(flags)}. For "
        f"a permutation test, add {flag('method', 'westfall-young')}."
    )
    return [Notice("unused_option", text)]


def _with_target(
    data: object, target: Any, target_file: object, by: str | None
) -> tuple[Transactions, str]:
    """The log, and the name of its outcome. ``target`` is a name, or the outcomes themselves."""
    named = target is None or isinstance(target, str | int)
    keyed = isinstance(target, Mapping) or (hasattr(target, "iloc") and target.index.name)
    if isinstance(target, os.PathLike) or keyed:
        target, target_file, named = None, target, True
    log = read_transactions(
        data, keep=by, target=target if named else None, target_file=target_file
    )
    if not named:
        log = with_outcomes(log, Outcomes("the target", values.texts(column_of(target))))
    name = str(target) if isinstance(data, Transactions) and named and target else log.target
    if name is None:
        raise InputError(
            f"There is no outcome. Give {flag('target', 'COLUMN')} or "
            f"{flag('target_file', 'FILE')}."
        )
    return log, name


def _is_positive(outcomes: Any, positive: str) -> Mask:
    labels = np.asarray(outcomes)
    if labels.ndim != 1 or labels.dtype == bool:
        return labels
    is_positive: Mask = to_numpy(values.texts(column_of(labels))) == positive
    return is_positive
