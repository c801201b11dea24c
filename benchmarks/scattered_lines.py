"""Shuffled order lines of any number, written to Parquet without being held in memory."""

import math
from collections.abc import Callable
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from posetra.numerics.arrays import owners, scramble

ITEMS = 41_270
ORDERS_A_CUSTOMER = 20

_BLOCK = 1_000_000


def write_lines(path: Path, lines: int, customers: bool = False) -> None:
    """``order``, ``sku`` and perhaps ``customer``, with the sizes and items of the click log.

    Row i holds line i × step modulo ``lines``. The step is near the golden section, which spreads
    the lines of every order over the whole file.
    """
    rng = np.random.default_rng(0)
    sizes = np.minimum(np.ceil(rng.lognormal(1.25, 1.2, _BLOCK // 4)), 2000).astype(np.int64)
    order_in_block = owners(sizes)[:_BLOCK]
    cumulative = np.cumsum(np.arange(1, ITEMS + 1) ** -1.15)
    quantiles = np.linspace(0, cumulative[-1], 1 << 22, endpoint=False)
    skus = (cumulative.searchsorted(quantiles) + 1).astype(np.int32)
    step = int(0.618034 * lines)
    while math.gcd(step, lines) > 1:
        step += 1

    fields = [("order", pa.int64()), ("sku", pa.int32())]
    if customers:
        fields.append(("customer", pa.int64()))
    with pq.ParquetWriter(path, pa.schema(fields), use_dictionary=["sku"]) as writer:
        for start in range(0, lines, _BLOCK):
            line = np.arange(start, min(start + _BLOCK, lines)) * step % lines
            order = line // _BLOCK * _BLOCK + order_in_block[line % _BLOCK]
            columns = {
                "order": (scramble(order) >> np.uint64(1)).view(np.int64),
                "sku": skus[rng.integers(len(skus), size=len(line))],
            }
            if customers:
                columns["customer"] = order // ORDERS_A_CUSTOMER
            writer.write_table(pa.table(columns))


def write_with_uuids(path: Path, lines: int) -> None:
    """The same lines, with a UUID as each order's id."""
    _rewritten(path, lines, """md5("order"::TEXT)::UUID::TEXT AS "order", 'sku-' || sku AS sku""")


def write_with_a_million_items(path: Path, lines: int) -> None:
    """The same orders, with half of their lines spread evenly over a million product names."""
    spread = 'hash("order", sku)'
    sku = f"if({spread} % 2 = 0, sku, {spread} // 2 % 1000000)"
    _rewritten(path, lines, f""""order", 'product-' || {sku} AS sku""")


def _rewritten(path: Path, lines: int, columns: str) -> None:
    plain = path.with_suffix(".plain")
    write_lines(plain, lines)
    duckdb.read_parquet(str(plain)).select(columns).write_parquet(str(path))
    plain.unlink()


def cached(path: Path, write: Callable[..., None], *arguments: object) -> Path:
    """The file, which is written only if an earlier run has not finished it."""
    if not path.exists():
        partial = path.with_suffix(".partial")
        write(partial, *arguments)
        partial.rename(path)
    return path
