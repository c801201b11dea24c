"""``read_rankings``: from any source and layout to a ``Rankings``."""

import os
from collections.abc import Sequence
from dataclasses import replace

from posetra.errors import InputError
from posetra.options.rankings import ReadingOptions
from posetra.readers.rankings.features import feature_texts
from posetra.readers.rankings.reading import feature_sources, layout_of, rankings_of
from posetra.readers.source import SourceOptions, open_source
from posetra.remedies import flag
from posetra.runtime import progress
from posetra.tables.names import Columns
from posetra.tables.rankings import Rankings
from posetra.tables.transactions import Transactions


def read_rankings(
    source: object = None,
    *,
    sql: str | None = None,
    database: str | os.PathLike[str] | None = None,
    ranks: Columns = None,
    scores: Columns = None,
    ranking: Columns = None,
    separator: str | None = None,
    id: Columns = None,
    label: Columns = None,
    score: Columns = None,
    status: Columns = None,
    cutoff: float | None = None,
    winner: Columns = None,
    loser: Columns = None,
    sides: Columns = None,
    outcome: Columns = None,
    outcome_codes: str | Sequence[object] | None = None,
    best: Columns = None,
    worst: Columns = None,
    features: Columns = None,
    feature_file: object = None,
    nominal: Columns = None,
    weight: Columns = None,
    groups: Columns = None,
    by: Columns = None,
    covariates: Columns = None,
    time: Columns = None,
    transpose: bool | None = None,
    unranked: str = "unknown",
    lower_is_better: bool = False,
    tie_tolerance: float = 0.0,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    skip: int = 0,
    worksheet: str | None = None,
    na_values: str | Sequence[str] | None = None,
) -> Rankings:
    """Read rankings and their features from a path, a frame, a stream or a relation.

    Without keywords, a plain table of games or of rankings is recognised by its structure.

    Args:
        sql: A SELECT that stands in for the source.
        database: Where ``sql`` runs: a DuckDB or SQLite file, or ``postgresql://…``. The source
            may instead name one of its tables.
        ranks: Position columns, one for each label: 1 is best, and empty is unranked.
        scores: Score columns, one for each label, or with ``sides`` one for each side.
        ranking: A column of text such as ``a>b=c`` (or of labels between ``separator``), a column
            of lists, or the columns of the first, second and further choices.
        id: The columns that name an instance. ``label`` and ``score`` (measurements), or
            ``winner`` and ``loser`` (pairs), spread an instance over several rows.
        cutoff: A measured run that reaches this time, or whose ``status`` is not ``ok``, counts as
            ten times as long.
        sides: The columns of the labels that met. ``outcome`` names the winner or a tie, and
            ``best`` and ``worst`` name a label, or its side as A, B, C or 1, 2, 3.
        outcome_codes: The codes for a win of the first side, a tie, and a win of the second, where
            they are none of the usual ones.
        features: By default, all other columns that are constant within an instance.
        feature_file: A table with more columns for each id, or a list of such tables.
        nominal: Features to read as categories although they look like numbers.
        weight: A column that says how many times each row occurred.
        groups: A column whose rows depend on each other, and stay together in cross-validation.
        by: A column that divides the rows into subgroups.
        covariates: Columns to keep beside ``features``, for ``leaderboard``.
        time: When each game took place. By default, the first column of dates.
        transpose: Whether the rows of a table of ``scores`` or ``ranks`` are the labels.
        unranked: ``last`` reads top-t lists, in which a listed label beats every other.
        tie_tolerance: Scores that differ by no more than this are tied.
        header: Whether text has a header. ``delimiter``, ``encoding``, ``skip`` (a number of
            lines) and ``worksheet`` settle the rest of what is otherwise detected.
        na_values: Cells that mean nothing, such as ``undervote``.
    """
    options, text = ReadingOptions.among(locals()), SourceOptions.among(locals())
    if isinstance(source, Transactions):
        raise InputError(f"{source.origin.name} holds transactions. Give rankings instead.")
    files = feature_sources(feature_file)
    if not isinstance(source, Rankings):
        opened = open_source(source, text)
        with progress(f"Reading {opened.name}"):
            return rankings_of(opened, layout_of(opened, options, files), options, files)
    if files or options != ReadingOptions(by=options.by) or text != SourceOptions():
        raise InputError(
            "These rankings are already read, so no option can apply. Read their source again."
        )
    return replace(source, by=feature_texts(source, options.by, flag("by"))) if by else source
