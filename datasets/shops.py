"""Seeded order lines of made-up shops, in which nothing goes together but what is planted."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from posetra._datasets.generators import plant, purchases
from posetra.numerics.arrays import Array, Floats, Ids

_FIRST_DAY = np.datetime64("2024-01-03")


@dataclass(frozen=True, kw_only=True)
class Shop:
    """What moves the items' rates. Each cause acts on each item independently of the others."""

    trips: int = 12_000
    items: int = 60
    top_rate: float = 0.5
    """The commonest item's. Rates fall as rank^-0.6."""
    size_sigma: float = 0.7
    """The spread of the logarithm of how much a trip buys."""
    customers: int = 0
    """Those who come back, with log-normal shares of the trips and a liking for each item."""
    one_offs: float = 0.0
    """The share of trips by someone who never comes back."""
    anonymous: bool = False
    """Whether those trips lack a customer's id."""
    forgotten_cards: float = 0.0
    """The share of the returning customers' trips that lack their id."""
    tastes: int = 0
    """Groups of five items that the same people like."""
    days: int = 0
    """The span of the log. Each item has a season, and is on offer in some weeks."""
    places: int = 0
    """Shops, each of which lacks a third of the range."""
    away: float = 0.0
    """The share of a customer's trips that go to any shop, and not to the usual one."""
    planted: Mapping[tuple[int, ...], float] = field(default_factory=dict)
    """Each planted itemset's θ. Items are numbered from 0, the commonest first."""

    def lines(self, seed: int) -> pa.Table:
        """``order`` and ``item``, and whichever of ``customer``, ``date`` and ``store`` apply."""
        rng = np.random.default_rng(seed)
        rates = self.top_rate * np.arange(1, self.items + 1, dtype=np.float32) ** -0.6
        sigma = self.size_sigma
        rates = rates * rng.lognormal(-(sigma**2) / 2, sigma, (self.trips, 1)).astype(np.float32)
        columns: dict[str, pa.Array] = {}
        person = self._people(rng)
        if self.customers:
            rates *= self._likings(person.max() + 1, rng)[person]
            hidden = rng.random(self.trips) < self.forgotten_cards
            hidden |= self.anonymous & (person >= self.customers)
            columns["customer"] = pa.array(person + 1000, mask=hidden)
        if self.days:
            day = np.sort(rng.integers(self.days, size=self.trips))
            rates *= self._seasons(rng)[day]
            columns["date"] = pa.array(_FIRST_DAY + day)
        if self.places:
            usual, other = (
                rng.integers(self.places, size=n) for n in (person.max() + 1, self.trips)
            )
            place = np.where(rng.random(self.trips) < self.away, other, usual[person])
            rates *= np.where(rng.random((self.places, self.items)) < 1 / 3, 0, 1.5)[place]
            columns["store"] = pa.array(np.char.add("shop ", place.astype(str)))
        onehot = purchases(rates, rng)
        for items, theta in self.planted.items():
            plant(onehot, rates, list(items), theta, rng)
        order, item = np.nonzero(onehot)
        described = {name: column.take(order) for name, column in columns.items()}
        return pa.table({"order": order, "item": item, **described})

    def _people(self, rng: np.random.Generator) -> Ids:
        """Each trip's person. The returning customers have the first numbers."""
        person: Ids = np.arange(self.trips) + self.customers
        if self.customers:
            shares = rng.lognormal(0, 0.8, self.customers)
            returns = rng.random(self.trips) >= self.one_offs
            person[returns] = rng.choice(self.customers, returns.sum(), p=shares / shares.sum())
        return np.unique(np.append(np.arange(self.customers), person), return_inverse=True)[1][
            self.customers :
        ]

    def _likings(self, people: int, rng: np.random.Generator) -> Floats:
        likings: Array = rng.standard_gamma(0.5, (people, self.items), np.float32) * 2
        for first in range(10, 10 + 5 * self.tastes, 5):
            likings[:, first : first + 5] *= np.where(rng.random((people, 1)) < 0.25, 3.4, 0.2)
        return likings

    def _seasons(self, rng: np.random.Generator) -> Floats:
        """(days, items). Offers run from Monday to Sunday."""
        day = np.arange(self.days)
        seasons: Array = np.exp(np.cos(2 * np.pi * (day[:, None] / 365 + rng.random(self.items))))
        on_offer = rng.random((self.days // 7 + 2, self.items)) < 0.05
        seasons *= np.where(on_offer, 3, 1)[(day + 2) // 7] / 1.4
        return seasons
