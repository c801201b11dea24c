"""Seeded synthetic data for benchmarks and tests."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from posetra.numerics.arrays import Array, Counts, Floats, Ids, Mask, offsets_of, owners, scramble
from posetra.tables.baskets import Baskets
from posetra.tables.columns import lists

Seed: TypeAlias = int | np.random.Generator

_CLICK_ITEMS = 41_270


def _clicks(baskets: int, rng: np.random.Generator) -> tuple[Counts, Ids]:
    """Log-normal sizes, and items drawn with probability proportional to rank^-1.15."""
    sizes = np.minimum(np.ceil(rng.lognormal(1.25, 1.2, baskets)), 2000).astype(np.int64)
    cumulative = np.cumsum(np.arange(1, _CLICK_ITEMS + 1) ** -1.15)
    return sizes, np.searchsorted(cumulative, rng.random(sizes.sum()) * cumulative[-1]) + 1


def click_baskets(baskets: int = 1_000_000, seed: int = 0) -> Baskets:
    """Baskets of the shape of the kosarak log, whose items are related by basket size alone."""
    sizes, items = _clicks(baskets, np.random.default_rng(seed))
    return Baskets.from_lines(owners(sizes), items, np.ones(baskets))


def write_click_log(path: Path, baskets: int = 1_000_000, seed: int = 0) -> None:
    """``click_baskets`` as a file with one sorted set of item ids a line."""
    sets = click_baskets(baskets, seed)
    lines = pc.binary_join(lists(sets.offsets, pa.array(sets.items).cast(pa.string())), " ")
    path.write_text("\n".join(lines.to_pylist()) + "\n")


def write_order_lines(path: Path, lines: int, seed: int = 0) -> None:
    """Parquet (order, sku) rows with the click log's sizes and items, shuffled across the file."""
    rng = np.random.default_rng(seed)
    sizes, items = _clicks(lines // 7, rng)
    while sizes.sum() < lines:
        sizes, items = map(np.concatenate, zip((sizes, items), _clicks(1000, rng), strict=True))
    orders, items = owners(sizes).astype(np.int32)[:lines], items.astype(np.int32)[:lines]
    shuffle = rng.permutation(lines)

    def parts() -> Iterator[pa.Table]:
        for rows in np.array_split(shuffle, -(-lines // 1_000_000)):
            ids = (scramble(orders[rows]) >> np.uint64(1)).astype(np.int64)
            yield pa.table({"order": ids, "sku": items[rows]})

    schema = pa.schema([("order", pa.int64()), ("sku", pa.int32())])
    with pq.ParquetWriter(path, schema) as writer:
        for part in parts():
            writer.write_table(part)


def independent_items(baskets: int, rates: Floats, sigma: float = 0.0, seed: Seed = 0) -> Mask:
    """A one-hot matrix whose items are independent given a log-normal basket intensity.

    With ``sigma`` = 0 they are independent outright, and item i occurs at ``rates[i]``.
    """
    rng = np.random.default_rng(seed)
    intensity = rng.lognormal(-(sigma**2) / 2, sigma, (baskets, 1))
    present: Mask = rng.random((baskets, len(rates))) >= (1 - rates) ** intensity
    return present


def as_baskets(onehot: Mask, **columns: Array) -> pa.Table:
    """A one-hot matrix as a list column of item numbers from 0, beside any other columns."""
    return pa.table({"items": lists(offsets_of(onehot.sum(1)), np.nonzero(onehot)[1]), **columns})


def customer_rates(
    customers: int = 3_000,
    items: int = 400,
    trips: Counts | None = None,
    seed: Seed = 0,
) -> tuple[Ids, Floats]:
    """Each trip's customer, and its (trips, items) rates: customers have habits, and trips sizes.

    ``trips`` is each customer's number of them. By default it is log-normal, at most 400.
    """
    rng = np.random.default_rng(seed)
    if trips is None:
        trips = np.minimum(np.ceil(rng.lognormal(3, 1, customers)), 400).astype(np.int64)
    rank = np.arange(1, items + 1)
    shape = np.where(rank <= 20, 0.5, 0.05)
    habits = 0.25 * rank**-0.6 * rng.gamma(shape, 1 / shape, (len(trips), items))
    habits *= rng.lognormal(0, 0.5, (len(trips), 1))
    customer = owners(trips)
    rates: Floats = habits.astype(np.float32)[customer]
    rates *= rng.lognormal(-0.4, 0.9, (len(customer), 1)).astype(np.float32)
    return customer, rates


def purchases(rates: Floats, seed: Seed = 0) -> Mask:
    """A one-hot matrix in which each item is present with chance 1 - exp(-rate)."""
    present: Mask = (
        np.random.default_rng(seed).standard_exponential(rates.shape, np.float32) < rates
    )
    return present


def plant(onehot: Mask, rates: Floats, items: Sequence[int], theta: float, seed: Seed = 0) -> None:
    """Draw these columns of ``purchases`` again, with this θ for all of them in every basket."""
    held = np.arange(1 << len(items))[:, None] >> np.arange(len(items)) & 1
    own = np.maximum(rates[:, items].astype(np.float64), 1e-300)
    log_weights = (own + np.log(-np.expm1(-own))) @ held.T
    log_weights[:, -1] += theta
    log_weights += np.random.default_rng(seed).gumbel(size=log_weights.shape)
    onehot[:, items] = held[log_weights.argmax(1)]


def utility_rankings(
    rows: int, features: int, labels: int, noise: float = 0.5, seed: int = 0
) -> tuple[Floats, Floats]:
    """Uniform features X, and positions Y by linear utilities of unit spread plus normal noise."""
    rng = np.random.default_rng(seed)
    points = rng.random((rows, features))
    utility = (points - 0.5) @ rng.normal(size=(features, labels)) * np.sqrt(12 / features)
    utility += noise * rng.normal(size=utility.shape)
    return points, (-utility).argsort(1).argsort(1) + 1.0
