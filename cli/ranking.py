"""The ``rank`` commands that learn from features."""

from dataclasses import replace
from typing import Annotated, Any

import typer

import posetra
from posetra.errors import InputError, excerpt
from posetra.options.ranking import (
    CompareOptions,
    EvaluateOptions,
    ExplainRankerOptions,
    LearnerOptions,
    RankerOptions,
)
from posetra.readers.scan.paths import paths_of
from posetra.readers.source import Source
from posetra.remedies import Remedy
from posetra.result import Result

from . import delivery, loading, terminal
from .commands import command
from .inputs import Input, RankingInput
from .options import DATA_HELP, Complete, Data, Output, option


@command("rank fit example:wine --max-error 0.05 --store analysis --name wine")
def fit(
    *,
    data: Data = None,
    options: RankerOptions,
    reading: Input,
    ranks: RankingInput,
    output: Output,
) -> None:
    """Fit a ranker and store it, to predict later without its source file."""
    delivery.check(output, [data])
    rankings = loading.rankings(data, reading, ranks, output.store)
    ranker = posetra.LabelRanker(**options.keywords())
    ranker.fit(rankings)
    delivery.deliver(ranker.describe(), output, stored=ranker)
    if not output.store and not output.quiet:
        terminal.note("Note: The model was not kept. --store DIR --name NAME keeps it.", "yellow")


@command("rank predict trials.csv new.csv --pick 2")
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
    options: RankerOptions,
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
        loading.refuse_given(
            [
                *options.changed(but=("beta", "pick", "cover")),
                *loading.given(ranks, Input(weight=reading.weight)),
            ],
            f"{excerpt(sources[0])} is already fitted",
            "fit again. Only --beta, --pick and --cover can change",
        )
        ranker, key = loading.require_store(output.store).load(sources[0]), reading.id
        asked = None if reading.sql else sources[1]
        queries = loading.source_of(asked, replace(reading, id=None), output.store)
        beta = options.beta
    else:
        rankings = loading.rankings(
            None if reading.sql else sources[0], reading, ranks, output.store
        )
        queries = _queries(sources[-1], reading, output)
        ranker = posetra.LabelRanker(**options.keywords())
        ranker.fit(rankings)
        key = beta = None
    result = ranker.predict_partial(
        queries, id=key, beta=beta, complete=complete, pick=options.pick, cover=options.cover
    )
    _deliver(result, queries, output)


def _queries(name: str, training: Input, output: Output) -> Any:
    """QUERIES, which is taken to be written as the training file is."""
    if loading.stored_kind(name, output.store):
        return loading.source_of(name, Input(), output.store)
    alike = {
        key: getattr(training, key) for key in ("header", "delimiter", "encoding", "na_values")
    }
    return loading.source_of(name, Input(**alike), output.store)


def _deliver(result: Result, queries: object, output: Output) -> None:
    """Deliver the result, with a notice of any cells that ``--na-values`` emptied in QUERIES."""
    for notice in queries.na_values.notices() if isinstance(queries, Source) else ():
        if notice.code == "na_values":
            emptied = notice.after("In the queries: ")
            result.origin = result.origin.without("na_values_unused").noting(emptied)
    delivery.deliver(result, output)


@command("rank explain trials.csv new.csv")
def explain(
    *,
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="TRAIN [QUERIES]",
            help="Rankings, then any rows to explain. --sql stands in for TRAIN.",
        ),
    ] = None,
    options: ExplainRankerOptions,
    reading: Input,
    ranks: RankingInput,
    output: Output,
) -> None:
    """Show which features matter, and which training rows stand behind each query."""
    from posetra.api.ranker import explain_rankings

    names: list[str | None] = [None, *(sources or [])] if reading.sql else [*(sources or [])]
    if len(names) not in (1, 2):
        raise InputError("Give TRAIN, and QUERIES if you like. --sql may stand in for TRAIN.")
    if loading.stored_kind(names[0], output.store) == "model":
        raise InputError("An explanation refits the ranker. Give its training data, not the model.")
    delivery.check(output, names)
    rankings = loading.rankings(names[0], reading, ranks, output.store)
    queries = _queries(str(names[1]), reading, output) if names[1:] else None
    result = explain_rankings(rankings, queries, **options.keywords())
    _deliver(result, queries, output)


@command("rank evaluate example:wine --beta 1 --beta 0.1 --missing 0 --missing 0.6")
def evaluate(
    *,
    data: Data = None,
    learner: LearnerOptions,
    options: EvaluateOptions,
    test: Annotated[
        str | None,
        option(None, "Test on this file instead of folds. DATA may be a model.", metavar="FILE"),
    ] = None,
    reading: Input,
    ranks: RankingInput,
    output: Output,
) -> None:
    """Judge a method on unseen rows: how often it is right, and what its shortlists lose."""
    delivery.check(output, [data, test])
    by = options.by or None
    if test is None:
        subject, tested = _subject(data, reading, ranks, output, by), None
    else:
        subject, tested = _subject_and_test(data, test, reading, ranks, output, by)
    # The subgroups were read with the rows, since their column need not be a feature.
    tried = replace(options, by=()).keywords()
    result = posetra.evaluate(subject, test=tested, **learner.keywords(), **tried)
    delivery.deliver(result, output)


def _subject(
    name: str | None,
    reading: Input,
    ranks: RankingInput,
    output: Output,
    by: tuple[str, ...] | None = None,
) -> Any:
    """A stored model, or rankings."""
    if not reading.sql and loading.stored_kind(name, output.store) == "model":
        return loading.require_store(output.store).load(str(name))
    return loading.rankings(name, reading, ranks, output.store, by=by)


def _subject_and_test(
    data: str | None,
    test: str,
    reading: Input,
    ranks: RankingInput,
    output: Output,
    by: tuple[str, ...] | None,
) -> tuple[Any, Any]:
    """The flags describe each of the two that is not stored. Only training rows have groups."""
    stored_data, stored_test = (loading.stored_kind(name, output.store) for name in (data, test))
    if stored_test == "model":
        raise InputError(f"{excerpt(test)} is a model. Give it as DATA, and new rows as --test.")
    if stored_data and ranks.groups:
        raise InputError(
            f"{excerpt(data)} is stored, so --groups cannot apply. Leave it out.",
            Remedy(groups=None),
        )
    for_data = reading, ranks
    for_test = replace(reading, sql=None, database=None), replace(ranks, groups=())
    if stored_data:
        for_data = Input(sql=reading.sql, database=reading.database), RankingInput()
    elif stored_test:
        for_test = Input(), RankingInput()
    return _subject(data, *for_data, output), _subject(test, *for_test, output, by)


@command("rank compare 'sets/*.csv' --ranks 'L*' --method lpc --method forest")
def compare(
    *,
    data: Annotated[
        list[str] | None, typer.Argument(help=f"{DATA_HELP} Each file of a glob is one data set.")
    ] = None,
    options: CompareOptions,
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
        **options.keywords(),
    )
    delivery.deliver(result, output)
