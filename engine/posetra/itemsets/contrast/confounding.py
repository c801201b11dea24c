"""Whether an outcome goes with something other than the items, such as size or the customer.

Only what the outcome follows can make a pattern look like its cause. Each measure here compares
rows within ``strata``, which are numbered from 0 and stand for what is held fixed already.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from posetra.itemsets.contrast.cases import Cases
from posetra.numerics.arrays import Counts, Floats, Ids, count_by, crossed, owners, row_sums

_LEADING_ITEMS = 5
_SWEEPS = 10
_BEARABLE_CHI2 = 25
"""What the differences of rate within classes may add up to. A pattern's z moves by its root times
the pattern's correlation with those differences, which seldom reaches 0.1."""


@dataclass(frozen=True)
class Residuals:
    """What is left of the outcome once each stratum's own rate is taken off."""

    cases: Cases
    strata: Ids

    @cached_property
    def _rows(self) -> Floats:
        return np.bincount(self.strata, self.cases.rows.counts)

    @cached_property
    def _rates(self) -> Floats:
        positives = np.bincount(self.strata, self.cases.rows.counts * self.cases.is_positive)
        return positives / np.maximum(self._rows, 1)

    @cached_property
    def _variances(self) -> Floats:
        """The outcome's sample variance in each stratum."""
        rates, rows = self._rates, self._rows
        variances: Floats = rates * (1 - rates) * rows / np.maximum(rows - 1, 1)
        return variances

    @cached_property
    def _values(self) -> Floats:
        """Each row's residual, times its count."""
        values: Floats = self.cases.rows.counts * (
            self.cases.is_positive - self._rates[self.strata]
        )
        return values

    def trend(self, values: Floats) -> float:
        """The z of the outcome's rise with some number (Mantel 1963)."""
        counts = self.cases.rows.counts
        deviations = values - _means(values, self.strata, counts)
        variance = (counts * deviations**2) @ self._variances[self.strata]
        return float(self._values @ values / math.sqrt(variance)) if variance > 1e-9 else 0.0

    def spread(self, labels: Ids) -> float:
        """The z of how much more the outcome's rate differs between labels than chance explains.

        Each label adds its squared sum of residuals U² less that sum's variance V, over V + 1, so
        that labels of a few rows add little noise.
        """
        sums, variances = self._sums(np.arange(len(labels)), labels)
        weights = 1 / (variances + 1)
        noise = weights**2 @ (2 * variances**2 + variances)
        return float(weights @ (sums**2 - variances) / math.sqrt(noise)) if noise > 1e-9 else 0.0

    def _sums(self, rows: Ids, labels: Ids) -> tuple[Floats, Floats]:
        """For each label, the sum of its rows' residuals, and that sum's variance."""
        strata = self.strata[rows]
        _, first, cell = np.unique(
            labels.astype(np.int64) * len(self._rows) + strata,
            return_index=True,
            return_inverse=True,
        )
        held, own = count_by(cell, self.cases.rows.counts[rows], 0), strata[first]
        variances = held * (1 - held / self._rows[own]) * self._variances[own]
        return np.bincount(labels, self._values[rows]), np.bincount(labels[first], variances)

    def classes_of_like_rate(self, columns: Sequence[Ids]) -> Ids:
        """Each row's class, by what its labels in these columns add to the outcome's rate.

        Merging strata of one rate leaves a pattern's excess of positives as it is. So the classes
        are the fewest, of equal width, that leave little difference of rate within them.
        """
        counts = self.cases.rows.counts
        effects = np.zeros((len(columns) + 1, len(counts)))
        for _ in range(_SWEEPS):
            for effect, labels in zip(effects, [self.strata, *columns], strict=True):
                effect += _means(self.cases.is_positive - effects.sum(0), labels, counts)
        added = effects[1:].sum(0).round(12)
        variance = counts @ self._variances[self.strata] / counts.sum()
        for number in itertools.count(1):
            edges = np.linspace(added.min(), added.max(), number + 1)[1:-1]
            classes: Ids = np.digitize(added, edges)
            left = counts @ (added - _means(added, classes, counts)) ** 2
            if left <= _BEARABLE_CHI2 * variance + 1e-9:
                break
        return classes

    def leading_items(self) -> Ids:
        """The few items that go with the outcome most clearly, past a Bonferroni level of 5%."""
        rows = self.cases.rows
        sums, variances = self._sums(owners(rows.sizes), rows.items)
        z = np.abs(sums) / np.sqrt(variances + 1e-9)
        leading = np.argsort(-z, kind="stable")[:_LEADING_ITEMS]
        critical = -float(ndtri(0.025 / max(len(z), 1)))
        return leading.compress(z[leading] > critical)


def _means(values: Floats, labels: Ids, counts: Counts) -> Floats:
    """For each row, the mean value of the rows with its label."""
    sums = np.bincount(labels, counts * values)
    means: Floats = (sums / np.maximum(np.bincount(labels, counts), 1))[labels]
    return means


def size_trend(cases: Cases, strata: Ids) -> tuple[float, float]:
    """How the outcome follows size: the z of its trend with log size, and that of its spread.

    An item that raises the outcome also makes its baskets larger by one. So the items that matter
    even at equal size are held fixed, and only the others are counted.
    """
    rows = cases.rows
    leading = Residuals(cases, crossed(strata, rows.sizes)).leading_items()
    bit = np.zeros(cases.log.items.num_rows, dtype=np.int64)
    bit[leading] = 1 << np.arange(len(leading))
    held = row_sums(bit[rows.items], rows.offsets)
    others = rows.sizes - np.bitwise_count(held)
    residuals = Residuals(cases, crossed(strata, held))
    return residuals.trend(np.log1p(others)), residuals.spread(others)


def belongs_to(cases: Cases, labels: Ids, rows: Ids) -> bool:
    """Whether, among these rows, those with one label nearly always have one class.

    That is so if under a tenth of the outcome's variance lies within labels, among enough rows
    that this is no accident.
    """
    counts, is_positive = cases.rows.counts[rows], cases.is_positive[rows]
    sizes = np.bincount(labels[rows], counts)
    positives = np.bincount(labels[rows], counts * is_positive)
    within = positives @ (1 - positives / np.maximum(sizes, 1))
    rate = cases.rows.counts @ cases.is_positive / cases.rows.counts.sum()
    by_chance = np.maximum(sizes - 1, 0).sum() * rate * (1 - rate)
    return bool(by_chance > 2 and within < 0.1 * by_chance)
