"""``contrast``."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from posetra.errors import InputError
from posetra.itemsets.contrast.analysis import find_contrasts
from posetra.itemsets.contrast.cases import Cases
from posetra.numerics.arrays import Mask
from posetra.options.contrast import ContrastOptions
from posetra.readers.scan import values
from posetra.readers.scan.containers import column_of
from posetra.readers.transactions.read import read_transactions
from posetra.readers.transactions.targets import Outcomes, with_outcomes
from posetra.remedies import flag
from posetra.result import Result
from posetra.runtime import using
from posetra.tables.columns import to_numpy
from posetra.tables.origin import Notice
from posetra.tables.transactions import Transactions


def contrast(
    data: object,
    *,
    target: Any = None,
    target_file: object = None,
    positive: object = None,
    method: str = ContrastOptions.method,
    alternative: str = ContrastOptions.alternative,
    permutations: int | Iterable[Any] = ContrastOptions.permutations,
    alpha: float = ContrastOptions.alpha,
    max_size: int | None = None,
    by: str | Iterable[str] | None = None,
    adjust: str | None = ContrastOptions.adjust,
    seed: int = ContrastOptions.seed,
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
            Those say which baskets are alike, so ``auto`` then holds nothing more fixed.
        max_size: Test all itemsets of up to this many items, in place of the closed ones.
        by: Compare only baskets that agree in these columns.
        adjust: ``auto`` also holds fixed the customer, size, place and time, where the outcome
            follows them. ``size`` holds the number of items, and ``none`` only what ``by`` names.

    Returns:
        The tables ``patterns`` (the significant ones, smallest p first) and ``summary``. A pattern
        is ``informative`` if its p is below that of each significant sub-pattern of its direction.
        Within strata, ``odds_ratio`` is the one that they have in common.
    """
    options = ContrastOptions.among(locals() | {"adjust": adjust or "none"})
    with using(threads, memory_limit):
        log, name = _with_target(data, target, target_file, options)
        if method == "lamp":
            log = replace(log, origin=log.origin.noting(*_unused_options(permutations, seed)))
        wanted = None if positive is None else values.text_of(positive) or ""
        cases = Cases.of(log, name, wanted, values.is_placeholder)
        if isinstance(permutations, Iterable):
            permutations = (_is_positive(row, cases.positive) for row in permutations)
            if options.adjust == "auto" and method != "lamp":
                options = replace(options, adjust="none")
        return find_contrasts(cases, options, permutations)


def _unused_options(permutations: object, seed: int) -> list[Notice]:
    flags = []
    if isinstance(permutations, Iterable) or permutations != ContrastOptions.permutations:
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
    data: object, target: Any, target_file: object, options: ContrastOptions
) -> tuple[Transactions, str]:
    """The log, and the name of its outcome. ``target`` is a name, or the outcomes themselves."""
    named = target is None or isinstance(target, str | int)
    keyed = isinstance(target, Mapping) or (hasattr(target, "iloc") and target.index.name)
    if isinstance(target, os.PathLike) or keyed:
        target, target_file, named = None, target, True
    log = read_transactions(
        data,
        keep=options.by or None,
        target=target if named else None,
        target_file=target_file,
        spare_columns=options.adjust == "auto",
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
