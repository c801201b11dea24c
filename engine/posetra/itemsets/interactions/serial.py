"""``--serial``: the rows are consecutive moments, and so fewer witnesses than they seem.

If two series are unrelated, the variance of their joint count is that of independent rows times
Bartlett's factor Σ ρ_a(k) ρ_b(k), over all lags k. The sum is taken over the items' spectra.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from posetra.errors import InputError, LimitError
from posetra.itemsets.counting.families import Family
from posetra.itemsets.counting.size_classes import basket_sizes
from posetra.itemsets.interactions.estimator import Amended, Estimator, Scores, z_of
from posetra.numerics import exact
from posetra.numerics.arrays import Floats, Ids, LogP, owners
from posetra.numerics.pvalues import normal_log_two_sided
from posetra.remedies import Remedy, flag
from posetra.runtime import progress, resources
from posetra.tables.baskets import join
from posetra.tables.transactions import Transactions

_MARGIN = 1.5
"""A few long bursts that happen to meet give a far heavier tail than their variance implies."""

_LOOKED_AT = 20_000
_ALIKE = 0.3


class Serial(Amended):
    """Each z² is divided by the itemset's factor: that of the pair in it with the largest."""

    def __init__(self, inner: Estimator, data: Transactions, candidates: Sequence[Family]) -> None:
        super().__init__(inner)
        self._data = data
        self._wanted = {int(item) for family in candidates for item in np.unique(family.members)}
        self._ids, self._of_pairs = data.renumbering(np.zeros(0, np.int64)), np.zeros((0, 0))

    def log_p(self, family: Family, rows: Ids) -> LogP:
        z = z_of(self.inner.log_p(family, rows))
        return normal_log_two_sided(z / np.sqrt(self._factors(family.members[rows])))

    def estimates(self, family: Family, rows: Ids, level: float) -> exact.Estimate:
        fit, factors = (
            self.inner.estimates(family, rows, level),
            self._factors(family.members[rows]),
        )
        # Where θ is infinite, the likelihood is exponential, so its end moves by a logarithm.
        ends = []
        for side, end in ((-1, fit.lower), (1, fit.upper)):
            with np.errstate(invalid="ignore"):
                widened = fit.theta + (end - fit.theta) * np.sqrt(factors)
            ends.append(np.where(np.isfinite(fit.theta), widened, end + side * np.log(factors)))
        return exact.Estimate(fit.shift, fit.divergence / factors, fit.theta, *ends)

    def scores(self, family: Family, rows: Ids) -> Scores:
        scores = self.inner.scores(family, rows)
        return scores._replace(clustered=scores.clustered * self._factors(family.members[rows]))

    def _factors(self, members: Ids) -> Floats:
        if (self._ids[members] < 0).any():
            self._wanted.update(members.ravel().tolist())
            items = np.array(sorted(self._wanted))
            self._ids = self._data.renumbering(items)
            self._of_pairs = bartlett_factors(self._data, items)
        factors = np.ones(len(members))
        for a, b in combinations(self._ids[members].T, 2):
            factors = np.maximum(factors, self._of_pairs[a, b])
        return 1 + _MARGIN * (factors - 1)


def check_serial(data: Transactions) -> None:
    """Refuse a log that has lost the order of its rows."""
    if not data.in_row_order:
        raise InputError(
            f"{flag('serial')} needs the rows in their order, which {data.origin.name} does not "
            "keep. Give a file with one moment in each row, and read it without Spark.",
            Remedy(serial=None),
        )


def bartlett_factors(data: Transactions, items: Ids) -> Floats:
    """(items, items): each pair's factor, with the recording taken as a ring."""
    moments = data.total
    if (needed := 2 * len(items) * moments + 50 * moments) > resources().working_bytes:
        raise LimitError(
            f"{flag('serial')} holds the spectra of {len(items):,} items in memory, which takes "
            f"{needed / 1e9:.1f} GB. Raise {flag('min_count')} or {flag('memory_limit')}."
        )
    rows = join([batch.renamed(data.renumbering(items)) for batch in data.batches()])
    row_of = owners(rows.sizes)
    spectra = np.zeros((len(items), moments // 2), dtype=np.float32)
    with progress("Measuring how alike the moments are", len(items)) as advance:
        for item, spectrum in enumerate(spectra):
            present = np.bincount(row_of[rows.items == item], minlength=len(rows))
            series = np.repeat(present, rows.counts)
            power = np.abs(np.fft.rfft(series - series.mean())[1:]) ** 2
            spectrum[:] = power / max(power.sum(), 1e-300)
            advance(1)
    factors: Floats = spectra.shape[1] * (spectra @ spectra.T).astype(np.float64)
    return factors


def looks_serial(data: Transactions) -> bool:
    """Whether the first rows share far more items with their neighbours than chance gives."""
    if not data.in_row_order or data.from_lines or data.total < 200:
        return False
    if len(basket_sizes(data)) == 1:  # Such rows are a table's, which may well be sorted.
        return False
    rows = next(data.batches())
    rows = rows.take(np.arange(min(len(rows), _LOOKED_AT)))
    keys = owners(rows.sizes).astype(np.int64) * data.items.num_rows + rows.items
    kept_on = np.isin(keys + data.items.num_rows, keys, assume_unique=True, kind="sort").sum()
    by_chance = (np.bincount(rows.items).astype(np.float64) ** 2).sum() / len(rows)
    return bool(kept_on - by_chance > _ALIKE * (len(keys) - by_chance) + 10)
