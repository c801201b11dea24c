"""False findings and power of `interactions` on made-up shops, given only the order and the item.

Each case is set beside the flags that an expert who knew its causes would give. Name the cases to
run; by default, all.
"""

import argparse
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import posetra
from common import show
from posetra._datasets.shops import Shop

PLANTED = {(2, 3): 0.5, (4, 5): -0.7, (6, 7): 0.7, (8, 9): 0.9}
HABITS, SIZE = {"customer": "customer"}, {"adjust": "size"}
REGULARS = Shop(customers=600, planted=PLANTED)
PASSERS_BY = Shop(planted=PLANTED)

CASES: dict[str, tuple[Shop, dict[str, object]]] = {
    "size": (PASSERS_BY, SIZE),
    "mild-size": (replace(PASSERS_BY, size_sigma=0.25, trips=40_000), SIZE),
    "small-baskets": (replace(PASSERS_BY, size_sigma=0, top_rate=0.15, trips=40_000), SIZE),
    "customers": (REGULARS, HABITS),
    "dozen": (replace(REGULARS, customers=12), SIZE | {"by": "customer"}),
    "one-offs": (replace(REGULARS, customers=100, one_offs=0.8), HABITS),
    "anonymous": (replace(REGULARS, customers=100, one_offs=0.7, anonymous=True), HABITS),
    "nearly-all-one-offs": (replace(REGULARS, customers=200, one_offs=0.96), SIZE),
    "forgotten-cards": (replace(REGULARS, forgotten_cards=0.4), HABITS),
    "tastes": (replace(REGULARS, one_offs=0.5, tastes=2), HABITS),
    "seasons": (replace(PASSERS_BY, days=365), SIZE | {"by": "week"}),
    "thin-weeks": (replace(PASSERS_BY, days=730, trips=3_000), SIZE | {"by": "week"}),
    "places": (replace(PASSERS_BY, places=8), SIZE | {"by": "store"}),
    "places-seasons": (replace(PASSERS_BY, places=8, days=365), SIZE | {"by": "store,week"}),
    "customers-seasons": (replace(REGULARS, days=365), HABITS | {"by": "week"}),
    "customers-places": (replace(REGULARS, places=8, away=0.5), HABITS | {"by": "store"}),
    "dozen-seasons": (replace(REGULARS, customers=12, days=365), SIZE | {"by": "customer,week"}),
    "everything": (
        replace(REGULARS, one_offs=0.4, anonymous=True, days=365, places=5, away=0.3),
        HABITS | {"by": "week,store"},
    ),
    "few-items": (replace(PASSERS_BY, items=15), SIZE),
    "few-independent-items": (replace(PASSERS_BY, items=12, size_sigma=0), SIZE),
    "few-items-customers": (replace(REGULARS, items=20), HABITS),
}


def found_by(result: posetra.Result) -> set[tuple[int, ...]]:
    return {tuple(sorted(map(int, row))) for row in result["interactions"]["items"].to_pylist()}


def by_default(lines: pa.Table, max_size: int) -> posetra.Result:
    return posetra.interactions(
        posetra.read_transactions(lines, id="order", item="item"), max_size=max_size
    )


def by_expert(lines: pa.Table, flags: dict[str, object]) -> posetra.Result:
    if "date" in lines.column_names:
        lines = lines.append_column("week", pc.floor_temporal(lines["date"], unit="week"))
    log = posetra.read_transactions(
        lines, id="order", item="item", keep=lines.column_names[2:] or None, spare_columns=False
    )
    return posetra.interactions(log, **{"adjust": "none"} | flags)


def rates(found: list[set[tuple[int, ...]]]) -> list[str]:
    """The runs with a false finding, and the share of the planted pairs that were found."""
    false = sum(bool(own - set(PLANTED)) for own in found)
    power = np.mean([[pair in own for pair in PLANTED] for own in found])
    return [f"{false} of {len(found)}", f"{power:.0%}"]


def measure(case: str, runs: int, expert: bool, max_size: int) -> list[str]:
    shop, flags = CASES[case]
    defaults, experts = [], []
    for seed in range(runs):
        lines = shop.lines(seed)
        result = by_default(lines, max_size)
        defaults.append(found_by(result))
        if expert:
            experts.append(found_by(by_expert(lines, flags | {"max_size": max_size})))
    held = ", ".join(result.summary["held_fixed"])
    return [case, held, *rates(defaults), *(rates(experts) if expert else ["", ""])]


def false_changes(case: str, runs: int, max_size: int) -> list[str]:
    """`changes` between the two halves of a log, in which every link stays as it is."""
    shop, false = CASES[case][0], 0
    for seed in range(runs):
        lines = shop.lines(seed)
        lines = lines.append_column("half", pc.less(lines["order"], shop.trips // 2))
        log = posetra.read_transactions(lines, id="order", item="item", keep="half")
        false += posetra.changes(log, between="half", max_size=max_size).summary["significant"] > 0
    return [case, f"{false} of {runs}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=[*CASES])
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--max-size", type=int, default=3)
    parser.add_argument("--expert", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--changes", action="store_true", help="run `changes` instead")
    given = parser.parse_args()
    title = f"The default design, up to {given.max_size} items, Holm at 5%"
    if given.changes:
        rows = (false_changes(case, given.runs, given.max_size) for case in given.cases)
        show(title, ["case", "runs with a change"], rows)
    else:
        head = ["case", "held fixed", "runs that err", "found", "expert: errs", "expert: found"]
        rows = (measure(case, given.runs, given.expert, given.max_size) for case in given.cases)
        show(title, head, rows)
