"""The tables of an evaluation: a row for each setting, with its measures pooled over the folds."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median_high
from typing import Any

import numpy as np
import pyarrow as pa

from posetra.ranking.judging import NO_FEATURES, RANDOM_CAUTION, RANKER, Tally, Unseen
from posetra.ranking.picks.picker import Wish
from posetra.ranking.picks.truth import ListScores
from posetra.tables.origin import Notice

_OF_ORDERS = ("correctness", "completeness", "error_rate")
_MEASURES = ("tau", *_OF_ORDERS, *ListScores._fields)


def _numbers(*names: str) -> list[pa.Field]:
    return [pa.field(name, pa.float64()) for name in names]


_BASELINE = [
    pa.field("dataset", pa.string()),
    pa.field("method", pa.string()),
    *_numbers("radius", "beta", "max_error", "missing", "tau", *_OF_ORDERS),
]
_EVALUATION = [
    *_BASELINE,
    pa.field("pick", pa.int64()),
    *_numbers("cover", *ListScores._fields),
    *_numbers(*(f"{name}_without_features" for name in _MEASURES)),
]
_SUBGROUPS = [pa.field("subgroup", pa.string()), pa.field("rows", pa.int64()), *_EVALUATION]


@dataclass(frozen=True)
class Trial:
    """One fit on its test rows."""

    tally: Tally
    summaries: list[dict[str, Any]]
    """The model's, for each caution."""
    path: str | None
    notices: list[Notice]


@dataclass(frozen=True)
class Run:
    """The trials of one radius and one missing rate."""

    missing: float
    trials: list[Trial]

    def settings(self, caution: int) -> dict[str, Any]:
        """What the fits used. A chosen radius or β is their median."""
        summaries = [trial.summaries[caution] for trial in self.trials]
        radii = [summary["radius"] for summary in summaries if summary["radius"] is not None]
        return {
            "method": summaries[0]["method"],
            "radius": median_high(radii) if radii else None,
            "beta": median_high(summary["beta"] for summary in summaries),
            "max_error": summaries[0]["max_error"],
            "missing": self.missing,
        }

    def measures(self, who: str, caution: int, wish: Wish, subgroup: int | None) -> dict[str, Any]:
        """The pooled measures. Where nothing is stated, nothing is wrong."""
        mean = self._tally.mean
        found = {"tau": mean((RANKER if who == RANDOM_CAUTION else who, "tau"), subgroup)}
        found |= {name: mean((who, name, caution), subgroup) for name in _OF_ORDERS}
        if found["completeness"] == 0:
            found["error_rate"] = 0.0
        return found | {name: mean((who, name, wish), subgroup) for name in ListScores._fields}

    @cached_property
    def _tally(self) -> Tally:
        return Tally.pooled([trial.tally for trial in self.trials])


def evaluation_tables(
    name: str, runs: list[Run], wishes: Sequence[Wish], test: Unseen
) -> dict[str, pa.Table]:
    """``evaluation`` and ``baseline``, row for row. ``subgroups`` leads where the rows have any."""
    cautions = range(len(runs[0].trials[0].summaries))
    settings = list(itertools.product(runs, cautions, wishes or [Wish()]))

    def rows(who: str, subgroup: int | None = None) -> list[dict[str, Any]]:
        found = []
        for run, caution, wish in settings:
            row = {"dataset": name} | run.settings(caution) | wish._asdict()
            row |= run.measures(who, caution, wish, subgroup)
            plain = run.measures(NO_FEATURES, caution, wish, subgroup)
            found.append(row | {f"{key}_without_features": plain[key] for key in _MEASURES})
        return found

    tables = {}
    if test.rankings.by is not None:
        sizes = np.bincount(test.subgroup, test.rankings.weights)
        by_subgroup = [
            row | {"subgroup": value, "rows": int(sizes[at])}
            for at, value in enumerate(test.subgroups)
            for row in rows(RANKER, at)
        ]
        tables["subgroups"] = pa.Table.from_pylist(by_subgroup, pa.schema(_SUBGROUPS))
    tables["evaluation"] = pa.Table.from_pylist(rows(RANKER), pa.schema(_EVALUATION))
    tables["baseline"] = pa.Table.from_pylist(rows(RANDOM_CAUTION), pa.schema(_BASELINE))
    return tables
