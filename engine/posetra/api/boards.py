"""``leaderboard`` and ``consensus``: one order for all the rows."""

from dataclasses import replace
from typing import Any

from posetra.errors import InputError
from posetra.options.boards import BoardOptions, ConsensusOptions
from posetra.readers.rankings.read import read_rankings
from posetra.readers.rankings.spare import with_context
from posetra.readers.source import column_words
from posetra.remedies import Remedy, flag
from posetra.result import Result
from posetra.tables.names import Columns
from posetra.tables.origin import Notice
from posetra.tables.rankings import Rankings

_ABOUT_FEATURES = ("groups_not_features", "many_categories", "too_many_categories")
"""Notices of reading that matter only to a ranker."""


def leaderboard(
    data: object,
    *,
    alpha: float = BoardOptions.alpha,
    adjust: str = BoardOptions.adjust,
    measure: str | None = None,
    groups: Columns = None,
    by: Columns = None,
    covariates: Columns = None,
    live: bool = False,
    half_life: str | None = None,
    time: str | None = None,
    per_pair: bool = False,
    min_games: int = BoardOptions.min_games,
    seed: int = BoardOptions.seed,
    **reading: Any,
) -> Result:
    """Each label's strength and range of ranks, with statements that hold together.

    Args:
        data: Rankings, or a source that ``read_rankings`` reads with the keywords in ``reading``.
        alpha: The chance that a board has any false statement.
        adjust: ``auto`` finds the columns that tie rows together, such as prompts and judges, and
            a side's advantage. ``none`` allows only for ``groups`` and ``covariates``.
        measure: ``mean`` or ``wins``. By default the mean where the rows are measurements.
        groups: Columns whose rows depend on each other. Each column is a kind of unit.
        by: A column with a board for each of its values.
        covariates: Columns of numbers that favour the first side. The column of a side stands for
            being on that side, such as playing at home.
        live: Keep ``alpha`` however often the board is made again as its rows arrive.
        half_life: A span such as ``"90d"`` or ``"4y"``, after which a game counts half.
        time: The column of dates for ``half_life``. By default, the first that holds dates.
        per_pair: Test each pair at ``alpha`` on its own, which states more and promises less.
        min_games: Rank only the labels with this many games. The others still inform the fit.

    Returns:
        ``leaderboard``, ``comparisons``, ``pairs``, ``next``, ``effects``, and in ``design`` what
        was allowed for, and why.
    """
    options = BoardOptions.among(locals())
    from posetra.ranking.leaderboard.analysis import leaderboard_of

    if reading.get("features") or reading.get("nominal"):
        raise InputError(
            f"A leaderboard has no {flag('features')} and no {flag('nominal')}. For numbers that "
            f"favour one side, give {flag('covariates')}. For a board for each category, give "
            f"{flag('by')}.",
            Remedy(features=None, nominal=None),
        )
    if not isinstance(data, Rankings):
        reading["covariates"] = options.covariates or None
    rankings = _rankings(data, groups, options.time, by=options.by or None, **reading)
    return leaderboard_of(rankings, options)


def consensus(
    data: object,
    *,
    beta: float | None = None,
    rule: str = ConsensusOptions.rule,
    complete: bool = False,
    groups: Columns = None,
    **reading: Any,
) -> Result:
    """The partial order that all the rows support together, whatever their features.

    ``data`` is Rankings, or a source that ``read_rankings`` reads with the keywords in ``reading``.
    β is 0.1465 by default. With ``groups``, each group has one vote on a pair. The tables are those
    of ``LabelRanker.predict_partial``, for one query.
    """
    options = ConsensusOptions.among(locals())
    from posetra.ranking.consensus import consensus_of

    if reading.get("by") or reading.get("covariates") or reading.pop("time", None):
        raise InputError(
            f"A consensus has no {flag('by')}, {flag('covariates')} or {flag('time')}. Use rank "
            "leaderboard.",
            Remedy("rank leaderboard"),
        )
    rankings = _rankings(data, groups, None, **reading)
    if reading.get("features") or reading.get("nominal"):
        text = (
            "Features play no part in a consensus. For an order that uses them, see rank predict."
        )
        rankings = replace(rankings, origin=rankings.origin.noting(Notice("unused_option", text)))
    return consensus_of(rankings, options)


def _rankings(data: object, groups: Columns, time: str | None, **reading: Any) -> Rankings:
    """A source is read without features. Rankings that are already read keep theirs."""
    if not isinstance(data, Rankings):
        reading["features"] = ""
        return read_rankings(data, groups=groups, time=time, **reading)
    rankings = read_rankings(data, **reading)
    rankings = replace(rankings, origin=rankings.origin.without(*_ABOUT_FEATURES))
    names = [name for word in column_words([groups]) for name in word.split(",")]
    return with_context(rankings, names, time)
