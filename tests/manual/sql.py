"""A small export of the made-up shop."""

import pyarrow.csv

from posetra._datasets import made_up


def prepare():
    pyarrow.csv.write_csv(made_up.sales(customers=40), "sales.csv")
    pyarrow.csv.write_csv(made_up.products(), "products.csv")
