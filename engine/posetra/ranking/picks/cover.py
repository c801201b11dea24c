"""Conformal lists: the labels whose chance reaches a threshold that held-out rows have set."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from posetra.numerics.arrays import Counts, Floats, Ids, Mask, renumbered


def covering_lists(chances: Floats, threshold: float) -> Mask:
    """The labels that reach the threshold, and always the likeliest one."""
    listed: Mask = chances >= threshold
    listed[np.arange(len(chances)), chances.argmax(1)] = True
    return listed


@dataclass(frozen=True)
class CoverCalibration:
    """Held-out rows, by the highest threshold at which their list holds a best label."""

    thresholds: Floats
    """In ascending order. A row whose likeliest label is best has 2, as every list holds that."""
    weights: Counts
    units: Ids
    """Rows of one unit are related. Units are independent."""
    decided: float
    """The share of all rows in which some label is beaten. Only those are held out or can miss."""

    @classmethod
    def of(cls, chances: Floats, best: Mask, weights: Counts, units: Ids, decided: float) -> Self:
        """From the held-out rows' (rows, labels) chances and true best labels."""
        sure = best[np.arange(len(best)), chances.argmax(1)]
        thresholds = np.where(sure, 2.0, np.where(best, chances, 0).max(1))
        order = np.argsort(thresholds, kind="stable")
        units = renumbered(units)
        return cls(thresholds[order], weights[order], units[order], decided)

    @classmethod
    def without_rows(cls) -> Self:
        """What a picker has until it is calibrated: every list holds every label."""
        return cls(np.zeros(0), np.zeros(0, dtype=np.int64), np.zeros(0, dtype=np.int64), 1.0)

    def threshold(self, cover: float) -> float:
        """The conformal quantile. It is 0, which lists every label, if the rows are too few.

        With n independent rows, ⌊(1 − cover)(n + 1)⌋ − 1 of them may be missed. Related rows count
        as the number of independent ones that would make their miss rate as precise.
        """
        if not len(self.thresholds):
            return 0.0
        miss = min((1 - cover) / self.decided, 1.0)
        through = np.cumsum(self.weights) / self.weights.sum()
        rows = self._effective_rows(through <= miss)
        allowed = (miss * (rows + 1) - 1) / rows + 1e-12
        if allowed < 0:
            return 0.0
        missed = int(np.searchsorted(through, allowed, "right"))
        return float(self.thresholds[min(missed, len(through) - 1)])

    def _effective_rows(self, missed: Mask) -> float:
        sizes = np.bincount(self.units, self.weights)
        rate, total = float(self.weights @ missed / sizes.sum()), float(sizes.sum())
        if len(sizes) == len(self.units):
            return total**2 / float(sizes @ sizes)
        spread = np.bincount(self.units, self.weights * (missed - rate))
        variance = float(spread @ spread) / total**2 * len(sizes) / max(len(sizes) - 1, 1)
        if variance < 1e-18:
            return len(sizes)
        return float(np.clip(rate * (1 - rate) / variance, len(sizes), len(self.units)))


def rows_needed(cover: float) -> int:
    """The fewest independent rows from which a list may leave any label out."""
    return math.ceil(cover / (1 - cover) - 1e-9)
