"""The checks on ``--covariates``."""

from collections.abc import Sequence

import pyarrow as pa

from posetra.errors import InputError, excerpt, listing
from posetra.ranking.leaderboard.games import Schedule
from posetra.remedies import Remedy, flag
from posetra.tables.names import match_columns
from posetra.tables.rankings import Rankings


def covariate_names(rankings: Rankings, wanted: Sequence[str]) -> list[str]:
    """The sides and features that ``--covariates`` names, once they are seen to be usable."""
    if not wanted:
        return []
    if not rankings.sides:
        raise InputError(
            f"{flag('covariates')} favour a side of a game. Read the games with {flag('sides')}, "
            f"or as pairs without {flag('id')}.",
            Remedy(covariates=None),
        )
    known = [*rankings.sides, *rankings.features.column_names]

    def missing(name: str) -> InputError:
        return InputError(
            f"{excerpt(name)} is no side and no feature, and so cannot be one of "
            f"{flag('covariates')}. Those that were read are {listing(known)}."
        )

    names = match_columns(wanted, known, missing, positions=False)
    for name in names:
        if fault := _fault(rankings, name):
            raise InputError(f"The covariate {excerpt(name)} {fault}", _without(names, name))
    return names


def check_distinct(schedule: Schedule) -> Schedule:
    """The schedule, unless its games cannot tell the effects of its covariates apart."""
    if not schedule.has_distinct_covariates():
        names = schedule.covariates
        raise InputError(
            f"Of the covariates {listing(names)}, one is always 0 or follows from the others. "
            f"Leave it out of {flag('covariates')}.",
            *(_without(names, name) for name in reversed(names)),
        )
    return schedule


def _fault(rankings: Rankings, name: str) -> str | None:
    if name in rankings.sides:
        places = rankings.placings.place.reshape(len(rankings), -1)
        winner_first = (places[:, 0] < places[:, 1]).all()
        return f"holds the outcome. Leave it out of {flag('covariates')}." if winner_first else None
    if not pa.types.is_floating(rankings.features[name].type):
        return f"holds text. Turn it into a number with {flag('sql')}."
    if empty := rankings.features[name].null_count:
        return (
            f"is empty in {empty:,} of the rows. Write 0 where it favours neither side, or leave "
            f"those rows out with {flag('sql')}."
        )
    return None


def _without(names: Sequence[str], name: str) -> Remedy:
    return Remedy(covariates=tuple(other for other in names if other != name) or None)
