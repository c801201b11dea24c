"""A generated shop whose columns have known roles, and some that only seem to."""

import numpy as np
import pyarrow as pa

NAMES = {
    "english": "order_id sku product_name customer_id date store quantity order_total coupon row",
    "unknown": "tilaus tuote nimike asiakas pvm myymala maara loppusumma kuponki rivi",
}
ROLES = ("id", "items", "item_name", "customer", "time", "place", "quantity")


def shop(seed=0, orders=1200, customers=60, items=40, habits=1.5, names="english"):
    """Order lines in the order of time. The total is in cents, so that it looks like an id."""
    rng = np.random.default_rng(seed)
    owner = rng.integers(customers, size=orders)
    taste = rng.normal(size=items) + habits * rng.normal(size=(customers, items))
    sizes = 1 + rng.poisson(3, orders).clip(0, items - 1)
    picks = np.argsort(-(taste[owner] + rng.gumbel(size=(orders, items))), axis=1)
    order, place = np.nonzero(np.arange(items) < sizes[:, None])
    item, quantity = picks[order, place], rng.geometric(0.6, len(order))
    totals = np.bincount(order, quantity * 50 * rng.integers(1, 9, items)[item]).astype(int)
    words = [
        f"{'ABCDEFGHIJKLMNOPQRSTUVWXYZ'[i % 26]}{'x' * (i // 26)} of the house"
        for i in range(items)
    ]
    columns = [
        70_000 + order,
        np.char.add("P", (100 + item).astype(str)),
        np.array(words)[item],
        rng.permutation(customers)[owner][order] + 500,
        (np.datetime64("2024-01-01") + order * 120 // orders).astype(str),
        np.array(["north", "south", "east"])[rng.integers(3, size=orders)][order],
        quantity,
        totals[order],
        rng.integers(2, size=orders)[order],
        np.arange(len(order)),
    ]
    return pa.table(columns, NAMES[names].split())


def roles_by_position(log, table):
    """Each role's columns, as their places in the table that ``shop`` made."""
    found = {role: log.roles.columns(role) for role in ROLES}
    return {role: [*map(table.column_names.index, names)] for role, names in found.items() if names}
