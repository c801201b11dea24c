"""Kendall's τ on the 16 label ranking sets, beside Destercke's table and the best known figures.

Ten-fold cross-validation, repeated three times on sets under 1,000 rows. Name the sections to run:
published (lpc, rpc, lrt), default, auto, missing, others, curves. By default, all. The default
ranker's table in docs/benchmarks.md is default, auto and missing.
"""

import argparse
import csv
import time

import numpy as np

import posetra
from common import data_file, show
from posetra.ranking.comparison import friedman
from posetra.runtime import using

SEED = 1

with data_file("../expected/ranking_accuracy.csv").open() as file:
    PUBLISHED = {
        row["dataset"]: [float(row[f"published_{method}"]) for method in ("lpc", "rpc", "lrt")]
        for row in csv.DictReader(file)
    }
PAPER = np.array(list(PUBLISHED.values()))
with data_file("../expected/best_known_tau.csv").open() as file:
    BEST_KNOWN = {row["dataset"]: float(row["tau"]) for row in csv.DictReader(file)}


def read(name: str) -> posetra.Rankings:
    return posetra.read_rankings(data_file(f"rankings/benchmark/{name}.csv"), ranks="L*")


def run(*measures: str, **options: object) -> np.ndarray:
    """(sets, measures). Each set's figures and CPU time are printed as they come."""
    print(f"\n{options}: {', '.join(measures)}")
    start, rows = time.process_time(), []
    for name in PUBLISHED:
        data, before = read(name), time.process_time()
        result = posetra.evaluate(data, repeats=3 if len(data) < 1000 else 1, seed=SEED, **options)
        rows.append([result["evaluation"][measure][0].as_py() for measure in measures])
        figures = ", ".join(f"{figure:.4f}" for figure in rows[-1])
        print(f"  {name}: {figures} in {time.process_time() - before:.0f} CPU seconds", flush=True)
    print(f"  In all, {time.process_time() - start:.0f} CPU seconds", flush=True)
    return np.array(rows)


def by_set(title: str, head: list[str], *columns: np.ndarray) -> None:
    table = np.column_stack(columns)
    rows = [[name, *row] for name, row in zip(PUBLISHED, table, strict=True)]
    show(title, ["set", *head], [*rows, ["**mean**", *table.mean(0)]])


def published() -> None:
    ours = [run("tau", method="lpc", radius=0.5, beta=1)]
    ours += [run("tau", method=method, beta=1) for method in ("rpc", "lrt")]
    columns = [column for pair in zip(ours, PAPER.T, strict=True) for column in pair]
    head = ["lpc, radius 0.5", "published", "rpc", "published", "lrt", "published"]
    by_set("The paper's three methods", head, *columns)
    print("\nFriedman's test on the published columns:", friedman(PAPER, "abc", 0.05)[1])


def default() -> None:
    found = run("tau", "error_rate", "completeness")
    by_set("auto, with no caution given", ["τ", "error rate", "completeness"], found)
    print(f"\nError rate at most 0.12: {(found[:, 1] <= 0.12).sum()} sets")


def auto() -> None:
    found = run("tau", "error_rate", "completeness", max_error=0.05)
    best = np.array([BEST_KNOWN[name] for name in PUBLISHED])
    head = ["auto τ", "best known", "error rate", "completeness"]
    by_set("auto, at --max-error 0.05", head, found[:, 0], best, found[:, 1:])
    print(f"\nWithin 0.005 of the best known, or above: {(found[:, 0] >= best - 0.005).sum()} sets")
    print(f"Error rate at most 0.06: {(found[:, 1] <= 0.06).sum()} sets")


def missing() -> None:
    found = run("tau", beta=1, missing=0.6), run("tau", radius=0.5, beta=1, missing=0.6)
    by_set("60% of the labels missing", ["auto", "lpc, radius 0.5"], *found)


def others() -> None:
    methods = ["lpc", "mallows", "plackett-luce", "forest"]
    by_set("The other defaults", methods, *(run("tau", method=m, beta=1) for m in methods))


def curves() -> None:
    betas, rows = [1, 0.5, 0.1], []
    for name in ("vowel", "wisconsin"):
        options = {"radius": [0.5, 1.0], "beta": betas, "missing": [0, 0.3, 0.6]}
        result = posetra.evaluate(read(name), repeats=3, seed=SEED, **options)
        ours, baseline = result["evaluation"].to_pylist(), result["baseline"].to_pylist()
        for at in range(0, len(ours), len(betas)):
            own, random = ours[at : at + len(betas)], baseline[at : at + len(betas)]
            cells = [f"{row['correctness']:.2f} ({row['completeness']:.2f})" for row in own]
            level = " / ".join(f"{row['correctness']:.2f}" for row in random)
            setting = f"{own[0]['radius']:g}", f"{own[0]['missing']:g}"
            rows.append([name, *setting, own[0]["tau"], *cells, level])
    head = ["set", "radius", "missing", "τ", *(f"β = {beta}" for beta in betas), "baseline"]
    show("LPC's correctness (completeness)", head, rows)


if __name__ == "__main__":
    every = published, default, auto, missing, others, curves
    sections = {section.__name__: section for section in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("section", nargs="*", help="by default, all")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    if unknown := set(arguments.section) - set(sections):
        parser.error(f"no section {', '.join(unknown)}; choose among {', '.join(sections)}")
    with using(arguments.threads):
        for chosen in arguments.section or sections:
            sections[chosen]()
