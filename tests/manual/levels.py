"""A small generated shop with shelves and aisles."""

import pyarrow.compute as pc
import pyarrow.csv

from posetra._datasets import catalogues


def prepare():
    lines, products = catalogues.shop(
        0, customers=60, shelves=12, products=24, size=3, habits=False, link=0.7
    )
    pyarrow.csv.write_csv(
        lines.append_column("half", pc.bit_wise_and(lines["order"], 1)), "lines.csv"
    )
    pyarrow.csv.write_csv(products, "catalogue.csv")
