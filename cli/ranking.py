"""The ``rank`` commands that learn from features."""

from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any, Literal

import typer

import posetra
from posetra.errors import InputError, excerpt
from posetra.options.shared import Alpha, Counts, Seed
from posetra.readers.scan.paths import paths_of

from . import delivery, loading, terminal
from .application import command, rank
from .inputs.rankings import RankingInput
from .inputs.source import Input
from .options import DATA_HELP, Complete, Data, Output, option

_RADIUS = "LPC's neighbourhood, in mean distances. By default chosen by leave-one-out."
_BETA = "Caution, from 1 (none) to 0. By default 0.1465, or 0.5 under the dominance rule."
_MAX_ERROR = "Instead of --beta: the share of stated comparisons that may be wrong."
_MISSING = "The chance that each label of each training row is removed."
_PICK = "Shortlist the K labels with the least expected loss, or likeliest to hold the best."
_COVER = "Instead of --pick: the shortest lists that hold the best label in this share of queries."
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
        Literal["euclidean", "manhattan", "chebyshev", "tanimoto", "cosine"],
        option(None, "The distance between rows."),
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


@dataclass(frozen=True)
class Shortlist:
    """The list to give each query, if any."""

    pick: Annotated[int | None, option(None, _PICK, metavar="K")] = None
    cover: Annotated[float | None, option(None, _COVER, metavar="P")] = None


@command(rank, "rank fit example:wine --max-error 0.05 --store analysis --name wine")
def fit(
    *,
    data: Data = None,
    method: Method,
    caution: Caution,
    shortlist: Shortlist,
    reading: Input,
    ranks: RankingInput,
    output: Output,
) -> None:
    """Fit a ranker and store it, to predict later without its source file."""
    delivery.check(output, [data])
    rankings = loading.rankings(data, reading, ranks, output.store)
    ranker = posetra.LabelRanker(**asdict(method), **asdict(caution), **asdict(shortlist))
    ranker.fit(rankings)
    delivery.deliver(ranker.describe(), output, stored=ranker)
    if not output.store and not output.quiet:
        terminal.note("Note: The model was not kept. --store DIR --name NAME keeps it.", "yellow")


@command(rank, "rank predict trials.csv new.csv --id plot --label variety --score yield --pick 2")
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
    shortlist: Shortlist,
    complete: Complete = False,
    reading: Input,
    ranks: RankingInput,
    output: Output,
) -> None:
    """Predict a partial order of the labels for each query, and a shortlist if asked."""
    if len(sources) != (1 if reading.sql else 2):
        raise InputError("Give TRAIN and QUERIES. --sql may stand in for one of them.")
    delivery.check(output, sources)
    if loading.stored_kind(sources[0], output.store) == "model":
        if flags := loading.given_flags(method, replace(caution, beta=None), ranks):
            raise InputError(
                f"{excerpt(sources[0])} is already fitted, so {', '.join(flags)} cannot apply. "
                "Only --beta, --pick and --cover can change: leave that out, or fit again."
            )
        ranker, key = loading.require_store(output.store).load(sources[0]), reading.id
        asked = None if reading.sql else sources[1]
        queries = loading.source_of(asked, replace(reading, id=None), output.store)
        beta = caution.beta
    else:
        rankings = loading.rankings(
            None if reading.sql else sources[0], reading, ranks, output.store
        )
        queries = _queries(sources[-1], reading, output)
        ranker = posetra.LabelRanker(**asdict(method), **asdict(caution), **asdict(shortlist))
        ranker.fit(rankings)
        key = beta = None
    result = ranker.predict_partial(
        queries, id=key, beta=beta, complete=complete, **asdict(shortlist)
    )
    delivery.deliver(result, output)


def _queries(name: str, training: Input, output: Output) -> Any:
    """QUERIES, which is taken to be written as the training file is."""
    if loading.stored_kind(name, output.store):
        return loading.source_of(name, Input(), output.store)
    text = Input(header=training.header, delimiter=training.delimiter, encoding=training.encoding)
    return loading.source_of(name, text, output.store)


@command(rank, "rank explain trials.csv new.csv --id plot --label variety --score yield")
def explain(
    *,
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="TRAIN [QUERIES]",
            help="Rankings, then any rows to explain. --sql stands in for TRAIN.",
        ),
    ] = None,
    query: Annotated[
        str | None, option(None, "Only this query: its id, or its row from 0.")
    ] = None,
    method: Method,
    radius: Annotated[float | None, option(None, _RADIUS)] = None,
    reading: Input,
    ranks: RankingInput,
    output: Output,
) -> None:
    """Show which features matter, and which training rows stand behind each query."""
    from posetra.api.ranker import explain_rankings

    names: list[str | None] = [None, *(sources or [])] if reading.sql else [*(sources or [])]
    if len(names) not in (1, 2):
        raise InputError("Give TRAIN, and QUERIES if you like. --sql may stand in for TRAIN.")
    if method.rule is not None:
        raise InputError(
            "An explanation is of complete rankings, so --rule cannot apply. Leave it out."
        )
    if loading.stored_kind(names[0], output.store) == "model":
        raise InputError("An explanation refits the ranker. Give its training data, not the model.")
    delivery.check(output, names)
    rankings = loading.rankings(names[0], reading, ranks, output.store)
    queries = _queries(str(names[1]), reading, output) if names[1:] else None
    result = explain_rankings(rankings, queries, query=query, radius=radius, **asdict(method))
    delivery.deliver(result, output)


@command(rank, "rank evaluate example:wine --beta 1 --beta 0.1 --missing 0 --missing 0.6")
def evaluate(
    *,
    data: Data = None,
    method: Method,
    radius: Annotated[list[float] | None, option(None, _RADIUS + _AGAIN)] = None,
    beta: Annotated[list[float] | None, option(None, _BETA + _AGAIN)] = None,
    max_error: Annotated[list[float] | None, option(None, _MAX_ERROR + _AGAIN)] = None,
    missing: Annotated[list[float] | None, option(None, _MISSING + _AGAIN)] = None,
    pick: Annotated[list[int] | None, option(None, _PICK + _AGAIN, metavar="K")] = None,
    cover: Annotated[list[float] | None, option(None, _COVER + _AGAIN, metavar="P")] = None,
    test: Annotated[
        str | None,
        option(None, "Test on this file instead of folds. DATA may be a model.", metavar="FILE"),
    ] = None,
    by: Annotated[
        str | None, option(None, "Also measure each value of this column.", metavar="COL")
    ] = None,
    folds: Folds = 10,
    repeats: Repeats = 1,
    reading: Input,
    ranks: RankingInput,
    output: Output,
) -> None:
    """Judge a method on unseen rows: how often it is right, and what its shortlists lose."""
    delivery.check(output, [data, test])
    if test is None:
        subject, tested = _subject(data, reading, ranks, output, by), None
    else:
        subject, tested = _subject_and_test(data, test, reading, ranks, output, by)
    result = posetra.evaluate(
        subject,
        test=tested,
        pick=pick,
        cover=cover,
        radius=radius,
        beta=beta,
        max_error=max_error,
        missing=missing,
        folds=folds,
        repeats=repeats,
        **asdict(method),
    )
    delivery.deliver(result, output)


def _subject(
    name: str | None, reading: Input, ranks: RankingInput, output: Output, by: str | None = None
) -> Any:
    """A stored model, or rankings."""
    if not reading.sql and loading.stored_kind(name, output.store) == "model":
        return loading.require_store(output.store).load(str(name))
    source = loading.source_of(name, reading, output.store, ranks)
    columns: dict[str, Any] = {"id": reading.id, "weight": reading.weight, "by": by}
    return posetra.read_rankings(source, **columns, **asdict(ranks))


def _subject_and_test(
    data: str | None, test: str, reading: Input, ranks: RankingInput, output: Output, by: str | None
) -> tuple[Any, Any]:
    """The flags describe each of the two that is not stored. Only training rows have groups."""
    stored_data, stored_test = (loading.stored_kind(name, output.store) for name in (data, test))
    if stored_test == "model":
        raise InputError(f"{excerpt(test)} is a model. Give it as DATA, and new rows as --test.")
    if stored_data and ranks.groups:
        raise InputError(f"{excerpt(data)} is stored, so --groups cannot apply. Leave it out.")
    for_data, for_test = (
        (reading, ranks),
        (replace(reading, sql=None, database=None), replace(ranks, groups=None)),
    )
    if stored_data:
        for_data = Input(sql=reading.sql, database=reading.database), RankingInput()
    elif stored_test:
        for_test = Input(), RankingInput()
    return _subject(data, *for_data, output), _subject(test, *for_test, output, by)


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
