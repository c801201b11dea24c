"""``leaderboard`` and ``consensus``: one order for all the rows."""

from dataclasses import replace
from typing import Any

from posetra.errors import InputError
from posetra.readers.rankings.features import feature_texts
from posetra.readers.rankings.read import read_rankings
from posetra.remedies import flag
from posetra.tables.names import Columns
from posetra.tables.origin import Notice
from posetra.tables.rankings import Rankings
from posetra.tables.result import Result

_ABOUT_FEATURES = ("groups_not_features", "many_categories", "too_many_categories")
"""Notices of reading that matter only to a ranker."""


def leaderboard(
    data: object,
    *,
    alpha: float = 0.05,
    groups: Columns = None,
    by: Columns = None,
    covariates: Columns = None,
    per_pair: bool = False,
    min_games: int = 1,
    seed: int = 0,
    **reading: Any,
) -> Result:
    """Each label's strength and range of ranks, with statements that hold together.

    The tables are ``leaderboard``, ``comparisons``, ``pairs``, ``next`` and ``effects``.

    Args:
        data: Rankings, or a source that ``read_rankings`` reads with the keywords in ``reading``.
        alpha: The chance that a board has any false statement.
        groups: A column whose rows depend on each other, such as the votes on one prompt.
        by: A column with a board for each of its values.
        covariates: Columns of numbers that favour the first side. The column of a side stands for
            being on that side, such as playing at home.
        per_pair: Test each pair at ``alpha`` on its own, which states more and promises less.
        min_games: Rank only the labels with this many games. The others still inform the fit.
    """
    from posetra.ranking.leaderboard.analysis import leaderboard_of
    from posetra.ranking.leaderboard.board import BoardOptions

    if reading.get("features") or reading.get("nominal"):
        raise InputError(
            f"A leaderboard has no {flag('features')} and no {flag('nominal')}. For numbers that "
            f"favour one side, give {flag('covariates')}. For a board for each category, give "
            f"{flag('by')}."
        )
    if not isinstance(data, Rankings):
        reading["covariates"] = covariates
    rankings = _rankings(data, groups, by=by, **reading)
    options = BoardOptions(alpha=alpha, per_pair=per_pair, min_games=min_games, seed=seed)
    return leaderboard_of(rankings, covariates, options)


def consensus(
    data: object,
    *,
    beta: float | None = None,
    rule: str = "dominance",
    complete: bool = False,
    groups: Columns = None,
    **reading: Any,
) -> Result:
    """The partial order that all the rows support together, whatever their features.

    ``data`` is Rankings, or a source that ``read_rankings`` reads with the keywords in ``reading``.
    β is 0.1465 by default. With ``groups``, each group has one vote on a pair. The tables are those
    of ``LabelRanker.predict_partial``, for one query.
    """
    from posetra.ranking.consensus import consensus_of

    if reading.get("by") is not None or reading.get("covariates") is not None:
        raise InputError(
            f"A consensus has no {flag('by')} and no {flag('covariates')}. Use rank leaderboard."
        )
    rankings = _rankings(data, groups, **reading)
    if reading.get("features") or reading.get("nominal"):
        text = (
            "Features play no part in a consensus. For an order that uses them, see rank predict."
        )
        rankings = replace(rankings, origin=rankings.origin.noting(Notice("unused_option", text)))
    return consensus_of(rankings, beta=beta, rule=rule, complete=complete)


def _rankings(data: object, groups: Columns, **reading: Any) -> Rankings:
    """A source is read without features. For rankings already read, ``groups`` is a feature."""
    if not isinstance(data, Rankings):
        reading["features"] = ""
        return read_rankings(data, groups=groups, **reading)
    rankings = read_rankings(data, **reading)
    rankings = replace(rankings, origin=rankings.origin.without(*_ABOUT_FEATURES))
    if groups is None:
        return rankings
    if rankings.groups is not None:
        raise InputError(f"These rankings were read with their groups. Leave out {flag('groups')}.")
    return replace(rankings, groups=feature_texts(rankings, groups, flag("groups")))
