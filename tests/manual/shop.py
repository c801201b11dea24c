"""A made-up shop with the Complete Journey's file names and columns."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq


def prepare():
    products = {
        "product_id": [1, 2, 3, 4, 5, 6],
        "product_type": ["CELERY", "CARROTS MINI PEELED", "EGGS", "EGGS", "TEA", "JAM"],
        "package_size": [None, "1 LB", "1 DZ", "18 CT", None, None],
        "brand": ["National", "Private", "Private", "Private", "National", "National"],
        "product_category": ["SALAD", "CARROTS", "EGGS", "EGGS", "TEAS", "JAMS"],
    }
    rng = np.random.default_rng(0)
    onehot = rng.random((2_000, 6)) < 0.3
    onehot[:1_400, 1] = onehot[:1_400, 0]
    onehot[:1_800, 3] &= ~onehot[:1_800, 2]
    basket, item = np.nonzero(onehot)
    lines = {
        "basket_id": basket,
        "product_id": item + 1,
        "household_id": basket % 101,
        "week": basket % 4,
        "quantity": np.ones(len(basket), dtype=int),
        "sales_value": rng.integers(50, 400, len(basket)) / 100,
    }
    pq.write_table(pa.table(products), "products.parquet")
    pq.write_table(pa.table(lines), "transactions.parquet")
