"""Seeded shops whose orders have an outcome that no item causes, unless one is planted."""

from typing import Literal, TypeAlias

import numpy as np
import pyarrow as pa

from posetra.numerics.arrays import owners

Cause: TypeAlias = Literal["size", "habits", "customer", "season", "shop"]
"""``habits`` shifts the chance of a customer's orders, and ``customer`` settles them all."""

PLANTED = ("p3", "p4")


def outcome_lines(
    causes: tuple[Cause, ...],
    seed: int,
    *,
    customers: int = 300,
    trips: float = 8.0,
    anonymous: float = 0.0,
    effect: float = 0.0,
) -> pa.Table:
    """Order lines of 40 products, which follow habits, seasons, shops and the size of the trip.

    The column ``flag`` follows the ``causes``. ``effect`` is what the ``PLANTED`` pair adds to its
    log odds. A share of the orders are ``anonymous``, each from a stranger who comes once.
    """
    rng, items = np.random.default_rng(seed), 40
    visits = np.ceil(rng.lognormal(np.log(trips) - 0.3, 0.8, customers)).astype(np.int64)
    strangers = round(visits.sum() * anonymous / (1 - anonymous))
    regulars, customers = customers, customers + strangers
    visits = np.append(visits, np.ones(strangers, dtype=np.int64))
    who, orders = owners(visits), int(visits.sum())
    day, shop = rng.integers(0, 364, orders), rng.integers(0, 4, orders)
    habits, ranges = rng.gamma(0.7, 1 / 0.7, (customers, items)), rng.gamma(3, 1 / 3, (4, items))
    season = np.sin(2 * np.pi * day / 364)
    rates = 0.5 * np.arange(1, items + 1) ** -0.6 * habits[who] * ranges[shop]
    rates *= np.exp(np.outer(season, rng.normal(0, 0.6, items)))
    held = rng.standard_exponential(rates.shape) < rates * rng.lognormal(0, 0.7, (orders, 1))

    shifts = {
        "size": 1.5 * np.log1p(held.sum(1)) - 2.4,
        "habits": rng.normal(0, 1.3, customers)[who],
        "season": 1.2 * season,
        "shop": np.array([-1.0, 0.0, 0.3, 1.0])[shop],
    }
    log_odds = effect * held[:, 3:5].all(1) - 1 + sum(shifts.get(cause, 0) for cause in causes)
    flag = rng.logistic(size=orders) < log_odds
    if "customer" in causes:
        bought = [np.bincount(who, held[:, item]) > 0 for item in (3, 4)]
        own = effect * (bought[0] & bought[1]) + np.log(visits / trips)
        flag = (rng.logistic(size=customers) < own)[who]

    order, item = np.nonzero(held)
    unknown = who >= regulars
    return pa.table(
        {
            "order": order,
            "product": np.char.add("p", item.astype(str)),
            "customer": pa.array(np.char.add("c", who.astype(str))[order], mask=unknown[order]),
            "date": np.datetime64("2025-01-06") + day[order],
            "shop": np.array(["north", "east", "south", "west"])[shop[order]],
            "flag": flag[order],
        }
    )
