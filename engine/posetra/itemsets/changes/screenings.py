"""The same candidates, screened at each level on that level's baskets."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from posetra.errors import InputError, excerpt
from posetra.itemsets.changes.heterogeneity import Interval, Rough
from posetra.itemsets.design.record import Design
from posetra.itemsets.interactions.screening import Screening
from posetra.itemsets.interactions.subjects import Items
from posetra.numerics.arrays import Counts, Floats, Ids
from posetra.options.interactions import SearchOptions
from posetra.runtime import progress

_KEPT_LEVELS = 4
"""With more levels than this, each is counted again when it is needed, to save memory."""


@dataclass(frozen=True)
class LevelFits:
    """Some itemsets at every level: arrays of the shape (levels, itemsets)."""

    count: Counts
    expected: Floats
    interval: Interval


class Screenings:
    """A screening of the same candidates for each level.

    ``itemsets`` has a matrix of members for each size. A candidate's number is its row, counted
    through all the matrices in turn.
    """

    def __init__(
        self, levels: dict[str, Items], design: Design, options: SearchOptions, itemsets: list[Ids]
    ) -> None:
        self.levels, self.options, self.itemsets = dict(levels), options, itemsets
        self.design = design
        self.left_out: dict[str, int] = {}
        """The levels that ``rough`` has removed, with their baskets."""
        self._kept: dict[str, Screening] = {}

    def by_size(self, candidates: Ids) -> list[Ids]:
        """Ascending numbers of candidates as rows of each size's matrix."""
        starts = np.cumsum([0, *map(len, self.itemsets)])
        parts = np.split(candidates, np.searchsorted(candidates, starts[1:]))
        return [part - start for part, start in zip(parts[:-1], starts[:-1], strict=True)]

    def rough(self) -> Rough:
        """The cheap statistic's sums, for all the candidates.

        A level that cannot be adjusted as asked, such as one with a single basket, is left out.
        """
        total = Rough.of(*np.zeros((3, sum(map(len, self.itemsets)))))
        for name in self._names("Screening each level"):
            try:
                screening = self._at(name)
                scores = [
                    screening.estimator.scores(f, np.arange(len(f.members)))
                    for f in screening.families
                ]
            except InputError as error:
                if len(self.levels) == 2:
                    raise error.after(f"At the level {excerpt(name)}: ") from None
                self.left_out[name] = self.levels.pop(name).data.total
                continue
            total += Rough.of(*np.hstack([(s.count, s.expected, s.variance) for s in scores]))
        return total

    def fits(self, candidates: Ids, g: float) -> LevelFits:
        """These candidates' fits, with the intervals in which G rises by ``g``."""
        found = np.zeros((5, len(self.levels), len(candidates)))
        names = self._names("Estimating at each level") if len(candidates) else ()
        for level, name in enumerate(names):
            screening, parts = self._at(name), []
            for family, rows in zip(screening.families, self.by_size(candidates), strict=True):
                count, fit = screening.estimates(family, rows, g / 2)
                expected = np.maximum(count + np.nan_to_num(fit.shift), 0)
                parts.append(np.stack([count, expected, fit.theta, fit.lower, fit.upper]))
            found[:, level] = np.hstack(parts)
        count, expected, theta, lower, upper = found
        return LevelFits(count.astype(np.int64), expected, Interval(theta, lower, upper, g=g))

    def _names(self, doing: str) -> Iterator[str]:
        with progress(doing, len(self.levels)) as advance:
            for name in list(self.levels):
                yield name
                advance(1)

    def _at(self, name: str) -> Screening:
        screening = self._kept.get(name) or Screening(
            self.levels[name], self.design, self.options, exhaustive=True, itemsets=self.itemsets
        )
        if len(self.levels) <= _KEPT_LEVELS:
            self._kept[name] = screening
        return screening
