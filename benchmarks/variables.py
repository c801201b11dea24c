"""``variables``: its direct links beside causal-learn's PC, its power, its errors and its scale."""

import csv
import gzip
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import posetra
from common import POSETRA, best_times, data_file, run_parts, show, time_and_peak
from posetra._datasets.networks import BayesianNetwork, answers, as_table, gaussian_chain

Pairs = set[frozenset[str]]
Draw = Callable[[np.random.Generator], pa.Table]

RUNS = 400


def direct_pairs(table: pa.Table) -> Pairs:
    links = posetra.variables(table)["links"].to_pylist()
    return {frozenset(link["columns"]) for link in links if link["direct"] and link["size"] == 2}


def pc_pairs(table: pa.Table) -> Pairs:
    from causallearn.search.ConstraintBased.PC import pc

    codes = [column.combine_chunks().dictionary_encode().indices for column in table.columns]
    graph = pc(np.column_stack(codes), indep_test="chisq", show_progress=False).G.graph
    return {frozenset(table.column_names[at] for at in edge) for edge in np.argwhere(graph)}


def beside_pc(networks: list[BayesianNetwork], rows: int) -> list[float]:
    """The mean precision and recall of each, and the ratio of their times."""
    scores, times = [], []
    for seed, network in enumerate(networks):
        table, truth = network.sample(rows, seed), network.moral_graph
        found: dict[object, Pairs] = {}

        def run(method: Callable[[pa.Table], Pairs], table: pa.Table = table) -> None:
            found[method] = method(table)  # noqa: B023 (it is called in this round)

        times.append(best_times(partial(run, direct_pairs), partial(run, pc_pairs), runs=1))
        scores.append([len(own & truth) / len(of) for own in found.values() for of in (own, truth)])
    ours, theirs = np.sum(times, axis=0)
    return [*np.mean(scores, axis=0).tolist(), float(ours / theirs)]


def networks(_: Path) -> None:
    text = gzip.decompress(data_file("tables/alarm.bif.gz").read_bytes()).decode()
    alarm = [BayesianNetwork.from_bif(text)] * 5
    random = [BayesianNetwork.random(30, 0.1, seed) for seed in range(5)]
    direct_pairs(alarm[0].sample(1_000, 0))  # Both load their libraries before they are timed.
    pc_pairs(alarm[0].sample(100, 0))
    rows = [
        [name, count, *beside_pc(own, count)]
        for name, own, count in [
            ("ALARM", alarm, 5_000),
            ("ALARM", alarm, 20_000),
            ("random", random, 2_000),
        ]
    ]
    head = [
        "network",
        "rows",
        "precision",
        "recall",
        "PC's precision",
        "PC's recall",
        "time over PC's",
    ]
    show("The moral graph, over five seeds", head, rows)


def power(_: Path) -> None:
    rng, chain = np.random.default_rng(0), {frozenset([f"x{i}", f"x{i + 1}"]) for i in range(9)}

    def links(table: pa.Table) -> list[list[str]]:
        found: list[list[str]] = posetra.variables(table)["links"]["columns"].to_pylist()
        return found

    def weak_pairs() -> float:
        found = links(
            as_table(answers(np.hstack([gaussian_chain(1_000, 2, 0.15, rng) for _ in range(10)])))
        )
        return sum([f"x{i}", f"x{i + 1}"] in found for i in range(0, 20, 2)) / 10

    def weak_sum() -> bool:
        cells = rng.integers(0, 3, (2_000, 12))
        cells[:, 2] = np.where(rng.random(2_000) < 0.12, cells[:, :2].sum(1) % 3, cells[:, 2])
        return ["x0", "x1", "x2"] in links(as_table(cells))

    def exact_chain(rows: int, correlation: float, missing: float) -> bool:
        cells = gaussian_chain(rows, 10, correlation, rng)
        return direct_pairs(as_table(cells, rng.random(cells.shape) < missing)) == chain

    trials: dict[str, tuple[Callable[[], float], int]] = {
        "Ten pairs of six-point answers at a latent correlation of 0.15, 1,000 rows": (
            weak_pairs,
            200,
        ),
        "A sum modulo 3 in 12% of 2,000 rows, among 12 columns": (weak_sum, 60),
        "Exactly the nine links of a Gaussian chain at 0.6, 2,000 rows": (
            partial(exact_chain, 2_000, 0.6, 0),
            20,
        ),
        "The same at 0.9, 10,000 rows": (partial(exact_chain, 10_000, 0.9, 0), 5),
        "The same at 0.6, 2,000 rows, with 30% of the cells empty": (
            partial(exact_chain, 2_000, 0.6, 0.3),
            20,
        ),
    }
    rows = [
        [name, runs, float(np.mean([trial() for _ in range(runs)]))]
        for name, (trial, runs) in trials.items()
    ]
    show("What is found", ["planted", "runs", "share"], rows)


def _shared_gaps(rng: np.random.Generator) -> pa.Table:
    gaps = (rng.random((1_000, 1)) < 0.3) & (np.arange(10) < 5) | (rng.random((1_000, 10)) < 0.05)
    return as_table(rng.integers(0, 4, (1_000, 10)), gaps)


def _rare_values(rng: np.random.Generator) -> pa.Table:
    return as_table(rng.choice(5, (500, 12), p=[0.8, 0.15, 0.03, 0.015, 0.005]))


def _few_rows(rng: np.random.Generator) -> pa.Table:
    columns = [
        rng.integers(0, [2, 3, 4, 6], (50, 4)),
        rng.integers(0, 3, (50, 3)),
        rng.random((50, 3)),
    ]
    return as_table(np.hstack(columns))


def _six_rows(rng: np.random.Generator) -> pa.Table:
    return as_table(rng.normal(size=(6, 6)))


def _mostly_gaps(rng: np.random.Generator) -> pa.Table:
    return as_table(rng.integers(0, 5, (150, 8)), rng.random((150, 8)) < 0.8)


def _rare_flags(rng: np.random.Generator) -> pa.Table:
    return as_table((rng.random((1_000, 12)) < 0.002).astype(np.int64))


def _strata(size: int, rng: np.random.Generator) -> pa.Table:
    stratum = np.arange(100 * size) // size
    cells = answers(rng.normal(size=(100, 8))[stratum] + rng.normal(size=(100 * size, 8)), 3)
    return as_table(cells).append_column("site", pa.array(stratum))


def _false_share(draw: Draw, runs: int = RUNS, by: str | None = None) -> list[object]:
    rng = np.random.default_rng(0)
    found = [posetra.variables(draw(rng), by=by).summary["significant"] for _ in range(runs)]
    return [runs, float(np.mean(np.array(found) > 0))]


def errors(_: Path) -> None:
    rows = [
        ["Five of ten columns empty together in 30% of 1,000 rows", *_false_share(_shared_gaps)],
        ["Values with shares down to 0.5%, 500 rows", *_false_share(_rare_values)],
        ["50 rows of categories and measurements", *_false_share(_few_rows)],
        ["Six rows of six measurements", *_false_share(_six_rows, 200)],
        ["150 rows of five-point answers, 80% empty", *_false_share(_mostly_gaps, 200)],
        ["Flags that 0.2% of 1,000 rows have", *_false_share(_rare_flags, 200)],
        [
            "100 strata of 2 rows, which shift every column",
            *_false_share(partial(_strata, 2), 20, "site"),
        ],
        ["100 strata of 10 rows, likewise", *_false_share(partial(_strata, 10), 20, "site")],
    ]
    show("Runs with a false link among independent columns", ["table", "runs", "share"], rows)


def gaps(_: Path) -> None:
    """``interactions`` on ten independent columns, five of them empty together in 30% of rows."""
    rng, rows = np.random.default_rng(0), []
    for layout, levels in {"categorical": 3, "onehot": 2}.items():
        false = 0
        for _run in range(100):
            empty = (rng.random((1_000, 1)) < 0.3) & (np.arange(10) < 5)
            table = as_table(rng.integers(0, levels, (1_000, 10)), empty)
            log = posetra.read_transactions(table, layout=layout)
            false += posetra.interactions(log, counts="tiles").summary["significant"] > 0
        rows.append([layout, 100, false / 100])
    show("Runs of `interactions` with a false finding", ["layout", "runs", "share"], rows)


def shuffled(_: Path) -> None:
    with data_file("labelled/asthma.csv").open() as file:
        names, *rows = csv.reader(file)
    columns = list(map(pa.array, zip(*rows, strict=True)))

    def draw(rng: np.random.Generator) -> pa.Table:
        return pa.table([column.take(rng.permutation(len(rows))) for column in columns], names)

    show(
        "Runs with a false link, asthma's columns shuffled",
        ["runs", "share"],
        [_false_share(draw, 100)],
    )


def scale(folder: Path) -> None:
    """A chain of 30 columns: ten measurements, ten six-point answers and ten of three texts."""
    path, rng = folder / "variables.parquet", np.random.default_rng(0)

    def part() -> pa.Table:
        latent = gaussian_chain(250_000, 30, 0.5, rng).T
        texts = [pa.array(["", "a", "b", "c"]).take(own) for own in answers(latent[20:], 3)]
        columns = [*latent[:10].round(3), *answers(latent[10:20]), *texts]
        return pa.table(columns, [f"x{at}" for at in range(30)])

    if not path.exists():
        with pq.ParquetWriter(path, part().schema) as writer:
            for _ in range(40):
                writer.write_table(part())
    show(
        "Ten million rows of 30 columns",
        ["seconds", "GB"],
        [time_and_peak(POSETRA, "variables", path)],
    )


if __name__ == "__main__":
    list(run_parts(__doc__, networks, power, errors, gaps, shuffled, scale))
