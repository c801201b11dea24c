"""``--direct`` on planted models, and on the retina.

Parts: trees, large_trees, triples, shops, retina, kernel.
A run errs if any direct finding is not a term of the model that made the data, or a pair in one.
"""

import itertools
import sys
from collections.abc import Callable

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, diags_array

import posetra
from common import POSETRA, best_times, data_file, show, time_and_peak
from error_control import HEAD, rate
from posetra._datasets.generators import as_baskets

RUNS = 100
Truth = set[tuple[int, ...]]
Model = Callable[[np.random.Generator], tuple[object, Truth]]


def forest(rng: np.random.Generator, trees: int, rows: int) -> tuple[np.ndarray, Truth]:
    """Trees of 12 items. A child is in 55% of its parent's rows, and in 6% of the others."""
    onehot, links = np.zeros((rows, 12 * trees), dtype=bool), set()
    for item in range(12 * trees):
        chance = 0.3
        if place := item % 12:
            parent = item - place + int(rng.integers(place))
            chance = np.where(onehot[:, parent], 0.55, 0.06)
            links.add((parent, item))
        onehot[:, item] = rng.random(rows) < chance
    return onehot, links


def log_linear(rng: np.random.Generator, rows: int) -> tuple[np.ndarray, Truth]:
    """An exact sample of 14 items: a chain, a bare triple, and two triples with their pairs."""
    terms = {(0, 1): 1.5, (1, 2): 1.5, (2, 3): -1.2, (3, 4, 5): 2.0, (5, 6): 1.2, (11, 12): 1.0}
    for triple, theta in {(6, 7, 8): -1.5, (9, 10, 11): 1.2}.items():
        terms |= {triple: theta} | dict.fromkeys(itertools.combinations(triple, 2), 1.2)
    states = (np.arange(2**14)[:, None] >> np.arange(14) & 1).astype(bool)
    log_p = states @ rng.uniform(-2.2, -1.4, 14)
    log_p += sum(theta * states[:, term].all(1) for term, theta in terms.items())
    return states[rng.choice(len(states), rows, p=np.exp(log_p) / np.exp(log_p).sum())], set(terms)


def households(rng: np.random.Generator) -> tuple[object, Truth]:
    """300 customers with habits and trips of any size, and 20 items, of which 4 form a chain."""
    trips = np.minimum(np.ceil(rng.lognormal(2.6, 1, 300)), 300).astype(int)
    customer = np.repeat(np.arange(300), trips)
    habits = rng.normal(-2.2, 1, (300, 20)) + rng.normal(0, 0.5, (300, 1))
    logits = habits[customer] + rng.normal(0, 0.7, (len(customer), 1))
    onehot = rng.logistic(size=logits.shape) < logits
    # The chain's 16 states are drawn together, so that the model is log-linear for each trip.
    states = np.arange(16)[:, None] >> np.arange(4) & 1
    energy = (logits[:, :4] - 1) @ states.T + 2.0 * (states[:, 1:] * states[:, :-1]).sum(1)
    onehot[:, :4] = states[(energy + rng.gumbel(size=energy.shape)).argmax(1)]
    bought = onehot.any(1)
    table = as_baskets(onehot[bought]).append_column("customer", pa.array(customer[bought]))
    return posetra.read_transactions(table, customer="customer"), {(0, 1), (1, 2), (2, 3)}


def simulate(name: str, model: Model, **options: object) -> list[object]:
    erred, significant, true_found, planted = [], [], 0, 0
    for seed in range(RUNS):
        data, truth = model(np.random.default_rng(seed))
        log = as_baskets(data) if isinstance(data, np.ndarray) else data
        table = posetra.interactions(log, direct=True, counts="tiles", **options)["interactions"]
        direct = table.filter(table["direct"])["items"].to_pylist()
        found = {tuple(sorted(map(int, items))) for items in direct}
        within = {pair for term in truth for pair in itertools.combinations(term, 2)}
        erred.append(bool(found - truth - within))
        significant.append(table.num_rows)
        true_found, planted = true_found + len(found & truth), planted + len(truth)
    found_share = f"{true_found / planted:.1%} of {planted // RUNS}"
    return [name, f"{np.mean(significant):.0f}", found_share, *rate(erred)]


def report(title: str, *rows: list[object]) -> None:
    head = ["design", "significant", "true terms direct", "runs", "runs with a false one", HEAD[-1]]
    show(f"{title}, Holm at 5%", head, rows)


def trees() -> None:
    report(
        "Planted trees",
        simulate("five trees, 15,000 rows, up to triples", lambda r: forest(r, 5, 15_000)),
    )


def large_trees() -> None:
    report(
        "Planted trees",
        simulate("five trees, 60,000 rows, pairs", lambda r: forest(r, 5, 60_000), max_size=2),
    )


def triples() -> None:
    report(
        "Planted pairs and triples",
        simulate("14 items, 60,000 rows", lambda r: log_linear(r, 60_000)),
        simulate("14 items, 5,000 rows", lambda r: log_linear(r, 5_000)),
    )


def shops() -> None:
    report(
        "With a background",
        simulate(
            "two trees, --adjust size", lambda r: forest(r, 2, 10_000), adjust="size", max_size=2
        ),
        simulate("a chain among habits, --customer", households, customer="customer", max_size=2),
    )


def retina() -> None:
    options = ["--max-size", 2, "--min-count", 1, "--direct"]
    cost = time_and_peak(POSETRA, "interactions", data_file("states/retina.dat.gz"), *options)
    show("All pairs of 160 retinal cells, with --direct", ["seconds", "GB"], [cost])


def kernel() -> None:
    from posetra.itemsets.regression.in_memory_kernels import gram

    rng = np.random.default_rng(0)
    design, weights = csr_array(rng.random((150_000, 120)) < 0.07) * 1.0, rng.random(150_000)
    ones = design.indptr.astype(np.uint64), design.indices.astype(np.uint32)
    own, peer = best_times(
        lambda: gram(*ones, weights, 120), lambda: design.T @ (diags_array(weights) @ design)
    )
    show("XᵀWX, 150,000 rows of 120 terms", ["SciPy's time over the kernel's"], [[peer / own]])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (trees, large_trees, triples, shops, retina, kernel)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
