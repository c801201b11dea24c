"""The ``rank`` commands that learn from features."""

from dataclasses import asdict, dataclass, replace
from typing import Annotated, Literal

import typer

import posetra
from posetra.errors import InputError, excerpt
from posetra.readers.scan.sources import paths_of

from . import delivery, loading, terminal
from .application import command, rank
from .inputs.rankings import RankingInput
from .inputs.source import Input
from .options import DATA_HELP, Alpha, Complete, Counts, Data, Output, Seed, option

_RADIUS = "LPC's neighbourhood, in mean distances. By default chosen by leave-one-out."
_BETA = "Caution, from 1 (none) to 0. By default 0.1465, or 0.5 under the dominance rule."
_MAX_ERROR = "Instead of --beta: the share of stated comparisons that may be wrong."
_MISSING = "The chance that each label of each training row is removed."
_AGAIN = " May be repeated."

Rule = Annotated[
    Literal["dominance", "pairwise"] | None,
    option(None, "By default dominance for lpc, and pairwise for the other methods."),
]
Folds = Annotated[int, option(None, "The folds of the cross-validation.")]
Repeats = Annotated[int, option(None, "How many times to deal the folds.")]


@dataclass(frozen=True)
class Method:
    """Which learner, and how its evidence becomes an order."""

    method: Annotated[
        Literal["auto", "lpc", "rpc", "lrt", "mallows", "plackett-luce", "forest"],
        option(None, "With --radius, --k or --metric, auto means lpc."),
    ] = "auto"
    k: Annotated[int | None, option(None, "Use the k nearest rows.", "--k")] = None
    metric: Annotated[
        Literal["euclidean", "manhattan", "chebyshev"], option(None, "The distance between rows.")
    ] = "euclidean"
    rule: Rule = None
    counts: Counts = "auto"
    seed: Seed = 0


@dataclass(frozen=True)
class Caution:
    """One radius and one caution."""

    radius: Annotated[float | None, option(None, _RADIUS)] = None
    beta: Annotated[float | None, option(None, _BETA)] = None
    max_error: Annotated[float | None, option(None, _MAX_ERROR)] = None


@command(rank, "rank fit example:wine --max-error 0.05 --store analysis --name wine")
def fit(
    *,
    data: Data = None,
    method: Method,
    caution: Caution,
    reading: Input,
    ranks: RankingInput,
    output: Output,
) -> None:
    """Fit a ranker and store it, to predict later without its source file."""
    delivery.check(output, [data])
    rankings = loading.rankings(data, reading, ranks, output.store)
    ranker = posetra.LabelRanker(**asdict(method), **asdict(caution)).fit(rankings)
    delivery.deliver(ranker.describe(), output, stored=ranker)
    if not output.store and not output.quiet:
        terminal.note("Note: The model was not kept. --store DIR --name NAME keeps it.", "yellow")


@command(rank, "rank predict trials.csv new.csv --id plot --label variety --score yield")
def predict(
    *,
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="TRAIN QUERIES",
            help="Rankings or a stored model, then the rows to predict for. --sql stands in for "
            "TRAIN, or for QUERIES after a stored model.",
        ),
    ],
    method: Method,
    caution: Caution,
    complete: Complete = False,
    reading: Input,
    ranks: RankingInput,
    output: Output,
) -> None:
    """Predict a partial order of the labels for each query."""
    if len(sources) != (1 if reading.sql else 2):
        raise InputError("Give TRAIN and QUERIES. --sql may stand in for one of them.")
    delivery.check(output, sources)
    if loading.stored_kind(sources[0], output.store) == "model":
        if flags := loading.given_flags(method, replace(caution, beta=None), ranks):
            raise InputError(
                f"{excerpt(sources[0])} is already fitted, so {', '.join(flags)} cannot apply. "
                "Only --beta can change: leave that out, or fit again."
            )
        ranker, key = loading.require_store(output.store).load(sources[0]), reading.id
        asked = None if reading.sql else sources[1]
        queries = loading.source_of(asked, replace(reading, id=None), output.store)
        beta = caution.beta
    else:
        rankings = loading.rankings(
            None if reading.sql else sources[0], reading, ranks, output.store
        )
        text = Input(header=reading.header, delimiter=reading.delimiter, encoding=reading.encoding)
        is_stored = loading.stored_kind(sources[-1], output.store)
        queries = loading.source_of(sources[-1], Input() if is_stored else text, output.store)
        ranker = posetra.LabelRanker(**asdict(method), **asdict(caution)).fit(rankings)
        key = beta = None
    delivery.deliver(ranker.predict_partial(queries, id=key, beta=beta, complete=complete), output)


@command(rank, "rank evaluate example:wine --beta 1 --beta 0.1 --missing 0 --missing 0.6")
def evaluate(
    *,
    data: Data = None,
    method: Method,
    radius: Annotated[list[float] | None, option(None, _RADIUS + _AGAIN)] = None,
    beta: Annotated[list[float] | None, option(None, _BETA + _AGAIN)] = None,
    max_error: Annotated[list[float] | None, option(None, _MAX_ERROR + _AGAIN)] = None,
    missing: Annotated[list[float] | None, option(None, _MISSING + _AGAIN)] = None,
    folds: Folds = 10,
    repeats: Repeats = 1,
    reading: Input,
    ranks: RankingInput,
    output: Output,
) -> None:
    """Cross-validate a method: how often it is right, and how much it says."""
    delivery.check(output, [data])
    result = posetra.evaluate(
        loading.rankings(data, reading, ranks, output.store),
        radius=radius,
        beta=beta,
        max_error=max_error,
        missing=missing,
        folds=folds,
        repeats=repeats,
        **asdict(method),
    )
    delivery.deliver(result, output)


@command(rank, "rank compare 'sets/*.csv' --ranks 'L*' --method lpc --method forest")
def compare(
    *,
    data: Annotated[
        list[str] | None, typer.Argument(help=f"{DATA_HELP} Each file of a glob is one data set.")
    ] = None,
    method: Annotated[
        list[str] | None, option(None, "By default lpc, rpc, lrt and auto." + _AGAIN)
    ] = None,
    caution: Caution,
    rule: Rule = None,
    missing: Annotated[float, option(None, _MISSING)] = 0.0,
    folds: Folds = 10,
    repeats: Repeats = 1,
    alpha: Alpha = 0.05,
    seed: Seed = 0,
    reading: Input,
    ranks: RankingInput,
    output: Output,
) -> None:
    """Compare methods on several data sets, with Friedman's and Nemenyi's tests."""
    names = [
        str(path) for name in data or () for path in (paths_of(name) if "*" in name else [name])
    ]
    delivery.check(output, names)
    sources: list[str | None] = [*names] or [None]
    result = posetra.compare(
        [loading.rankings(name, reading, ranks, output.store) for name in sources],
        method=method,
        rule=rule,
        missing=missing,
        folds=folds,
        repeats=repeats,
        alpha=alpha,
        seed=seed,
        **asdict(caution),
    )
    delivery.deliver(result, output)
