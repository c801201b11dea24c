"""Order lines with households, shops and half years."""

import numpy as np
import pyarrow as pa
import pyarrow.csv


def prepare():
    rng = np.random.default_rng(0)
    names = np.array(["tea", "jam", "rye", "egg", "oil", "ham", "fig", "nut"])
    onehot = rng.random((1_500, len(names))) < 0.3
    onehot[:700, 1] = onehot[:700, 0]
    order, item = np.nonzero(onehot)
    lines = {
        "order": order,
        "product": names[item],
        "household": order % 101,
        "shop": np.array(["north", "south"])[order % 2],
        "half": 1 + order // 750,
    }
    pyarrow.csv.write_csv(pa.table(lines), "orders.csv")
