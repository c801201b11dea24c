"""Made-up birds in the form of the Palmer penguins."""

import numpy as np
import pyarrow as pa
import pyarrow.csv


def prepare():
    rng = np.random.default_rng(0)
    species, male = rng.integers(0, 3, 200), rng.integers(0, 2, 200)
    size = species + male + rng.normal(size=(4, 200))
    columns = {
        "species": np.array(["Adelie", "Chinstrap", "Gentoo"])[species],
        "island": np.array(["Biscoe", "Dream"])[species % 2],
        "bill_length_mm": (40 + 3 * size[0]).round(1),
        "bill_depth_mm": (18 - size[1]).round(1),
        "flipper_length_mm": (190 + 8 * size[2]).round(),
        "body_mass_g": (3500 + 400 * size[3]).round(-1),
        "sex": pa.array(np.array(["female", "male"])[male], mask=rng.random(200) < 0.03),
        "year": rng.integers(2007, 2010, 200),
    }
    pyarrow.csv.write_csv(pa.table(columns), "penguins.csv")
