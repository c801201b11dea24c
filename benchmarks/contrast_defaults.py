"""The error rate and power of ``contrast`` with only the order, the item and the outcome named."""

import sys
from functools import partial

import numpy as np

import posetra
from common import show
from posetra._datasets.outcomes import PLANTED, outcome_lines

RUNS = int(sys.argv[1]) if len(sys.argv) > 1 else 100
SIZE, WITHIN = {"adjust": "size"}, {"adjust": "none", "by": "customer"}
CASES = {
    # What the outcome follows, the shape of the log, and the flags of an expert who knows that.
    "nothing": ((), {}, {"adjust": "none"}),
    "size": (("size",), {}, SIZE),
    "customers' habits": (("habits",), {"customers": 100, "trips": 30}, WITHIN),
    "a dozen customers' habits": (("habits",), {"customers": 12, "trips": 200}, WITHIN),
    "habits, 70% anonymous": (("habits",), {"customers": 60, "trips": 15, "anonymous": 0.7}, None),
    "belongs to the customer": (("customer",), {"customers": 1000, "trips": 3}, SIZE),
    "seasons": (("season",), {}, None),
    "shops": (("shop",), {}, {"adjust": "none", "by": "shop"}),
    "size and habits": (("size", "habits"), {"trips": 20}, WITHIN | SIZE),
    "size, seasons and shops": (("size", "season", "shop"), {}, None),
}


def patterns(lines, by_customer: bool = False, **options) -> list[list[str]]:
    """The significant patterns. ``by_customer`` makes each customer one basket."""
    key = "customer" if by_customer else "order"
    log = posetra.read_transactions(
        lines, id=key, item="product", target="flag", keep=options.get("by")
    )
    return posetra.contrast(log, max_size=2, **options)["patterns"]["items"].to_pylist()


def is_found(found: list[list[str]]) -> bool:
    return list(PLANTED) in found


if __name__ == "__main__":
    rows = []
    for name, (causes, shape, expert) in CASES.items():
        lines = partial(outcome_lines, causes, **shape)
        false = np.mean([bool(patterns(lines(run))) for run in range(RUNS)])
        plain = np.mean([bool(patterns(lines(run), adjust="none")) for run in range(RUNS // 4)])
        planted = [lines(RUNS + run, effect=1.1) for run in range(RUNS // 2)]
        power = np.mean([is_found(patterns(own)) for own in planted])
        known = partial(patterns, by_customer="customer" in causes, **expert or {})
        best = np.mean([is_found(known(own)) for own in planted]) if expert else ""
        rows.append([name, false, plain, power, best])
    head = ["the outcome follows", "false", "false, --adjust none", "power", "an expert's power"]
    show(f"Share of {RUNS} runs with a false pattern at α = 0.05, and power", head, rows)
