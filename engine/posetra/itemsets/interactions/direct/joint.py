"""From the findings of a screening to the direct ones."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from posetra import limits
from posetra.errors import LimitError, excerpt
from posetra.itemsets.counting.gaps import Gaps
from posetra.itemsets.interactions.direct.sample import HeldFixed, Sample
from posetra.itemsets.interactions.direct.terms import Itemset, Terms
from posetra.itemsets.regression.model import Effects, Maximum
from posetra.numerics.arrays import Floats, Ids, LogP
from posetra.numerics.pvalues import normal_log_two_sided
from posetra.remedies import flag
from posetra.runtime import parallel, progress
from posetra.tables.transactions import Transactions

_MOST_NAMED = 3
_NOTABLE = 0.25
"""An explanation takes this share of θ away, and each of its items this share of the first's."""

_ANCHORS = 0.05


class Joint(NamedTuple):
    """Each finding in the joint model."""

    theta: Floats
    """The mean over its items' regressions. NaN if no basket tells of it."""
    log_p: LogP
    """The largest in its items' regressions, unadjusted, and 0 if its sign turns in one."""
    explained_by: list[list[int]]
    """The items that take most of it away, the chief one first."""


class _Answer(NamedTuple):
    """What one item's regression says of the findings that hold the item."""

    theta: Floats
    z: Floats
    carriers: list[dict[int, float]]


def fit_jointly(
    data: Transactions,
    findings: Sequence[Itemset],
    theta: Floats,
    sources: Ids,
    background: HeldFixed,
    gaps: Gaps | None,
) -> Joint:
    """Judge the pairs in the model of all the pairs, and each larger finding in that of them all.

    Beside a triple, a pair's own term says only what happens where the third item is absent. So it
    would miss a link that needs the third item, or one whose third item is seldom absent.

    Args:
        theta: Each finding's θ on its own.
        sources: Each item's categorical column, or a negative number of its own.
    """
    _check_size(data, _terms_by_item(findings, _holding(findings)))
    sample = Sample.of(data, np.array(sorted(_holding(findings))), background, gaps)
    model = _Model(data, sample, sources, clustered=background.customer is not None)
    pairs = [row for row, finding in enumerate(findings) if len(finding) == 2]
    joint = _fit(model, findings, theta, skip_pairs=len(pairs) < len(findings))
    if 0 < len(pairs) < len(findings):
        of_pairs = _fit(model, [findings[row] for row in pairs], theta[pairs], skip_pairs=False)
        joint.theta[pairs], joint.log_p[pairs] = of_pairs.theta, of_pairs.log_p
        for row, items in zip(pairs, of_pairs.explained_by, strict=True):
            joint.explained_by[row] = items
    return joint


def _holding(findings: Sequence[Itemset]) -> dict[int, list[int]]:
    """For each item, the findings that hold it."""
    holding: dict[int, list[int]] = defaultdict(list)
    for row, finding in enumerate(findings):
        for item in finding:
            holding[item].append(row)
    return holding


def _terms_by_item(findings: Sequence[Itemset], holding: dict[int, list[int]]) -> dict[int, Terms]:
    return {
        item: Terms.of(tuple(i for i in findings[row] if i != item) for row in rows)
        for item, rows in holding.items()
    }


def _fit(model: "_Model", findings: Sequence[Itemset], theta: Floats, skip_pairs: bool) -> Joint:
    """With ``skip_pairs`` the items that are only in pairs get no regression."""
    holding, sources = _holding(findings), model.sources
    if skip_pairs:
        wanted = {item for finding in findings if len(finding) > 2 for item in finding}
        holding = {item: rows for item, rows in holding.items() if item in wanted}
    terms = _terms_by_item(findings, holding)

    def ask(item: int) -> _Answer:
        return model.answer(item, terms[item], theta[holding[item]])

    sums, least_z = np.zeros(len(findings)), np.full(len(findings), np.inf)
    carriers: list[dict[int, float]] = [defaultdict(float) for _ in findings]
    with threadpool_limits(1), progress("Fitting the joint model", len(holding)) as advance:
        for rows, answer in zip(holding.values(), parallel(ask, holding), strict=True):
            sums[rows] += answer.theta
            least_z[rows] = np.minimum(least_z[rows], answer.z)
            for row, found in zip(rows, answer.carriers, strict=True):
                for item, part in found.items():
                    carriers[row][item] += part
            advance(1)

    joint = sums / [len(finding) for finding in findings]
    weakened = joint * np.sign(theta) < (1 - _NOTABLE) * np.abs(theta)
    named = [
        _chief(carriers[row], sources, findings[row]) if weakened[row] else []
        for row in range(len(findings))
    ]
    return Joint(joint, normal_log_two_sided(np.nan_to_num(least_z, posinf=0)), named)


def _check_size(data: Transactions, terms: dict[int, Terms]) -> None:
    busiest = max(terms, key=lambda item: len(terms[item]))
    if len(terms[busiest]) > limits.DIRECT_TERMS:
        raise LimitError(
            f"{excerpt(data.items['name'][busiest].as_py())} needs {len(terms[busiest]):,} terms "
            f"for its findings, and {flag('direct', True)} takes at most {limits.DIRECT_TERMS:,} "
            f"for an item. Give {flag('max_size', 2)}, or raise {flag('min_count')}."
        )


def _chief(carriers: dict[int, float], sources: Ids, finding: Itemset) -> list[int]:
    """The items that carry most, with one value at most of a column, and none of the finding's."""
    ordered: list[int] = []
    seen = set(sources[list(finding)])
    for item in sorted(carriers, key=lambda item: -carriers[item]):
        if sources[item] not in seen and len(ordered) < _MOST_NAMED:
            ordered.append(item)
            seen.add(sources[item])
    return [item for item in ordered if carriers[item] >= _NOTABLE * carriers[ordered[0]]]


@dataclass(frozen=True)
class _Model:
    data: Transactions
    sample: Sample
    sources: Ids
    clustered: bool

    def answer(self, item: int, terms: Terms, alone: Floats) -> _Answer:
        """Fit one item. ``alone`` is each finding's θ on its own, and z is signed to agree."""
        rests = terms.rests
        neighbour = self.data.renumbering(terms.neighbours)
        regression = self.sample.regression(item, neighbour, terms.children())
        if regression is None:
            return _Answer(np.full(len(rests), np.nan), np.zeros(len(rests)), [{} for _ in rests])
        fit, asked = regression.fit(), [terms.position[rest] for rest in rests]
        contrasts = self._contrasts(item, terms, fit)
        theta = contrasts @ fit.coefficients
        spread = fit.derivatives.covariance(contrasts)

        # Wald's test fails where a term has few events. So the part of the variance that is the
        # term's own comes from its likelihood ratio, and only the rest from the curvature.
        usual, by_ratio = regression.variances_alone(fit, theta)
        variance = np.maximum((spread * contrasts).sum(1) - usual, 0) + by_ratio
        for at in np.array(asked)[np.isinf(alone)]:
            g = regression.likelihood_ratio(fit, contrasts[at])
            variance[at] = theta[at] ** 2 / g if g else np.inf
        shrinkage, between = regression.shrinkage(fit), np.zeros(len(theta))
        if self.clustered:
            between = (spread @ regression.clustered_scores(fit) * spread).sum(1)
        effects = Effects.of(theta, variance / shrinkage, between)

        z = (theta / np.sqrt(effects.variance))[asked] * np.sign(alone)
        carried = terms.carried(_given_background(fit, len(terms)), theta)
        return _Answer(
            shrinkage * theta[asked], z, _largest(carried * np.sign(alone)[:, None], terms)
        )

    def _contrasts(self, item: int, terms: Terms, fit: Maximum) -> Floats:
        counts, pairs = self.data.item_counts, len(terms.neighbours)
        contrasts = np.zeros((len(terms), len(fit.coefficients)))
        contrasts[:, : len(terms)] = terms.contrasts(self.sources, self.sample.shares)
        # At a fixed size, a neighbour takes the place of an item that is none. Where there are
        # hardly any such, the middle neighbour stands in for them.
        strangers = 1 - counts[terms.neighbours].sum() / (counts.sum() - counts[item])
        if self.sample.size_edges is not None and strangers < _ANCHORS:
            middle = np.argsort(contrasts[:pairs] @ fit.coefficients)[(pairs - 1) // 2]
            contrasts[:pairs] -= contrasts[middle].copy()
        return contrasts


def _given_background(fit: Maximum, terms: int) -> Floats:
    """The information on the first coefficients when the others are unknown."""
    information = fit.derivatives.information
    cross, background = information[terms:, :terms], information[terms:, terms:]
    given: Floats = information[:terms, :terms] - cross.T @ np.linalg.solve(background, cross)
    return given


def _largest(carried: Floats, terms: Terms) -> list[dict[int, float]]:
    top = np.argsort(-carried, axis=1)[:, : 2 * _MOST_NAMED]
    items, parts = terms.neighbours[top].tolist(), np.take_along_axis(carried, top, 1).tolist()
    return [
        {item: part for item, part in zip(*row, strict=True) if part > 0}
        for row in zip(items, parts, strict=True)
    ]
