"""Seeded shops whose products lie on shelves, and the shelves in aisles."""

import numpy as np
import pyarrow as pa


def shop(
    seed: int,
    *,
    customers: int = 400,
    visits: int = 15,
    aisles: int = 6,
    shelves: int = 30,
    products: int = 300,
    size: float = 8.0,
    spread: float = 0.6,
    habits: bool = True,
    link: float = 0.0,
    untyped: float = 0.0,
) -> tuple[pa.Table, pa.Table]:
    """Order lines, and the table of products.

    Customers have tastes for aisles, shelves and products, and trips vary in size. Given those,
    products are independent, but for ``link``.

    Args:
        size: The mean number of products on a trip.
        spread: The standard deviation of the logarithm of a trip's own mean.
        habits: False gives everyone the same tastes, and the lines no column of customers.
        link: The chance that a basket with a product of shelf0 gets one of shelf1, at random.
        untyped: The share of the products that the table gives no shelf and no aisle.
    """
    rng = np.random.default_rng(seed)
    shelf = np.arange(products) % shelves
    aisle = shelf % aisles
    busy = np.append([1, 1], rng.lognormal(0, 0.6, shelves - 2))
    rates = np.tile(busy[shelf] * rng.lognormal(0, 0.6, products), (customers, 1))
    for node, shape in ((aisle, 4.0), (shelf, 2.0), (np.arange(products), 1.0)) if habits else ():
        rates *= rng.gamma(shape, 1 / shape, (customers, node.max() + 1))[:, node]
    customer = np.repeat(np.arange(customers), rng.poisson(visits - 2, customers) + 2)
    trips = rng.lognormal(-(spread**2) / 2, spread, (len(customer), 1)) * size / rates.sum(1).mean()
    held = rng.exponential(size=(len(customer), products)) < rates[customer] * trips
    brought = np.flatnonzero(held[:, shelf == 0].any(1) & (rng.random(len(held)) < link))
    held[brought, rng.choice(np.flatnonzero(shelf == 1), len(brought))] = True

    order, product = np.nonzero(held)
    names = np.char.add("product", np.arange(products).astype(str))
    lines = {"order": order, "product": names[product]}
    if habits:
        lines["customer"] = customer[order]
    blank = rng.random(products) < untyped
    table = {
        "product": names,
        "shelf": pa.array(np.char.add("shelf", shelf.astype(str)), mask=blank),
        "aisle": pa.array(np.char.add("aisle", aisle.astype(str)), mask=blank),
    }
    return pa.table(lines), pa.table(table)
