"""The made-up shop's files, which `make demo` leaves."""

from pathlib import Path

from posetra._datasets import made_up


def prepare():
    for name in ("sales.csv", "products.csv", "carts.csv"):
        Path(name).write_bytes(made_up.as_csv(name))
