"""The scale of a chart, with round ticks."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

_MOST_TICKS = 6
"""More would touch each other on a phone."""


@dataclass(frozen=True)
class Axis:
    """A horizontal scale from ``low`` to ``high``. ``ticks`` gives the text at some values."""

    title: str
    low: float
    high: float
    ticks: dict[float, str]
    logarithmic: bool = False

    @classmethod
    def linear(cls, title: str, values: Iterable[float | None], form: str = "{:,g}") -> Self:
        """A scale that holds all the finite values, with a little room at each end."""
        finite = [value for value in values if value is not None and math.isfinite(value)] or [0]
        low, high = min(finite), max(finite)
        if low == high:
            high = low + (abs(low) or 1)
        room = 0.04 * (high - low)
        step = _round_step((high - low + 2 * room) / _MOST_TICKS)
        steps = range(math.ceil((low - room) / step), math.floor((high + room) / step) + 1)
        ticks = {count * step: form.format(count * step) for count in steps}
        return cls(title, low - room, high + room, ticks)

    @classmethod
    def shares(cls, title: str, values: Iterable[float | None]) -> Self:
        """A scale of percentages that starts at 0."""
        axis = cls.linear(title, [0, *values])
        ticks = {value: f"{100 * value:.3g}%" for value in axis.ticks}
        return cls(title, axis.low, axis.high, ticks)

    @classmethod
    def places(cls, title: str, last: int) -> Self:
        """A scale of the places from 1 to ``last``."""
        step = max(int(_round_step(last / _MOST_TICKS)), 1)
        ticks = [1, *range(max(step, 2), last + 1, step)]
        return cls(title, 0.4, last + 0.6, {tick: f"{tick:,}" for tick in ticks})

    @classmethod
    def ratios(cls, title: str, values: Iterable[float], form: str = "{:,g}×") -> Self:
        """A logarithmic scale that holds 1 and all the positive values. 0 lies on its left edge."""
        given = list(values)
        positive = [1.0, *(value for value in given if 0 < value < math.inf)]
        low, high = min(positive) / (2 if 0 in given else 1), max(positive)
        room = max((high / low) ** 0.04, 1.02)
        low, high = low / room, high * room
        if high / low < 4:
            ticks = [tick for tick in cls.linear(title, [low, high]).ticks if low <= tick <= high]
        else:
            ticks = _logarithmic_ticks(low, high)
        return cls(title, low, high, {tick: form.format(tick) for tick in ticks}, logarithmic=True)

    def clipped(self, value: float) -> float:
        """The value, or the end of the scale that it lies beyond."""
        return min(max(value, self.low), self.high)

    def position(self, value: float) -> float:
        """How far along the scale a value lies, from 0 to 1."""
        value = self.clipped(value)
        if self.logarithmic:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)


def _round_step(least: float) -> float:
    """The smallest number of the form 1, 2 or 5 times a power of ten that is at least ``least``."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def _logarithmic_ticks(low: float, high: float) -> list[float]:
    """Ticks at 1, 2 and 5 times each power of ten, thinned until few enough are left."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    choices = itertools.chain(
        ([f * 10.0**p for p in powers for f in factors] for factors in ((1, 2, 5), (1, 3))),
        ([10.0**p for p in powers if p % every == 0] for every in itertools.count(1)),
    )
    within = ([tick for tick in ticks if low <= tick <= high] for ticks in choices)
    return next(ticks for ticks in within if len(ticks) <= _MOST_TICKS)
