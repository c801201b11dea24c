"""What a board allows for, and why: its independent units, and what favours a side."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from posetra.options.boards import BoardOptions
from posetra.ranking.leaderboard.profile import BoardProfile, Clustering
from posetra.ranking.leaderboard.units import fewest_units, widest
from posetra.tables.context import TRUE, is_named_as_unit

_CLEAR_RATIO = 1.25
_CLEAR_CHANCE = 0.01
_LARGE_RATIO = 3
"""Below it, a column in which a few values hold most rows names kinds of game, and no units."""
_CLEAR_ADVANTAGE = 3
"""Standard errors."""
_LISTED_FIRST = 0.95
"""A side that takes more of the wins than this is where the file lists the winner."""
_NEUTRAL = re.compile("neutral", re.IGNORECASE)
_GIVEN = "it was given"
_NAMED = "the name says that they belong together"


@dataclass(frozen=True)
class Allowance:
    """One column that the board allows for."""

    column: str
    reason: str
    given: bool = False
    groups: int | None = None
    """How many values a unit's column has."""


@dataclass(frozen=True)
class BoardDesign:
    """The same for every board of a run."""

    units: tuple[Allowance, ...] = ()
    """Rows that share a value of any of these depend on each other."""
    advantages: tuple[Allowance, ...] = ()
    """The covariates."""
    kinds: tuple[str, ...] = ()
    """Columns with which the strengths differ, and whose values are too few to be units."""

    @property
    def added(self) -> tuple[str, ...]:
        """The covariates that the user did not name."""
        return tuple(own.column for own in self.advantages if not own.given)


def choose_design(
    profile: BoardProfile, covariates: Sequence[str], options: BoardOptions
) -> BoardDesign:
    """Allow for the given groups and covariates, and by default for what the data call for."""
    design = BoardDesign(
        units=tuple(
            Allowance(name, _GIVEN, given=True) for name in profile.rankings.context.groups
        ),
        advantages=tuple(Allowance(name, _GIVEN, given=True) for name in covariates),
    )
    if options.adjust == "auto" and profile.schedules:
        found = _advantages(profile, covariates)
        design = replace(design, advantages=(*design.advantages, *found))
        design = _with_units(design, profile, options)
    # Units that lie within others, as a prompt's answers do within the prompt, add nothing.
    groups = [profile.groups(unit.column) for unit in design.units]
    units = (replace(design.units[at], groups=int(groups[at].max()) + 1) for at in widest(groups))
    return replace(design, units=tuple(units))


def _with_units(design: BoardDesign, profile: BoardProfile, options: BoardOptions) -> BoardDesign:
    """Add the spare columns that are named as units, and those that behave as units."""
    context, fewest = profile.rankings.context, fewest_units(options.alpha)
    taken = {own.column for own in (*design.units, *design.advantages)}
    taken |= {context.time} if options.half_life and context.time else set()
    spare = [name for name in context.codes if name not in taken and profile.divides_rows(name)]
    units, kinds = list(design.units), []
    units += [Allowance(name, _NAMED) for name in spare if is_named_as_unit(name)]
    # The finer columns come first, so that a wider one must add something of its own.
    for name in sorted(spare, key=lambda name: -profile.groups(name).max()):
        if is_named_as_unit(name) or profile.restates_the_games(name):
            continue
        found = _clear_clustering(profile, name, units, design.added)
        if not found or profile.is_a_feature(name):
            continue
        if found.even_groups >= fewest or (found.groups >= fewest and found.ratio >= _LARGE_RATIO):
            units.append(
                Allowance(
                    name, f"they vary together, which gives {found.ratio:.1f} times the variance"
                )
            )
        else:
            kinds.append(name)
    return replace(design, units=tuple(units), kinds=tuple(kinds))


def _clear_clustering(
    profile: BoardProfile, column: str, units: Sequence[Allowance], added: Sequence[str]
) -> Clustering | None:
    """How a column ties rows together, if it clearly does so beyond each of the units."""
    weakest = None
    baselines: list[str | None] = [unit.column for unit in units]
    for beyond in baselines or [None]:
        found = profile.clustering(column, beyond, added)
        if found.ratio < _CLEAR_RATIO or found.chance > _CLEAR_CHANCE:
            return None
        weakest = min(found, weakest or found)
    return weakest


def _advantages(profile: BoardProfile, given: Sequence[str]) -> Iterator[Allowance]:
    """The side that wins more or less than its strengths explain, and a mark of neutral ground."""
    rankings, added = profile.rankings, []
    if profile.by_mean or not rankings.sides:
        return
    if not set(given) & set(rankings.sides):
        # Of two sides, one's advantage is the other's handicap.
        sides = rankings.sides if len(rankings.sides) > 2 else rankings.sides[:1]
        evidence = {side: profile.advantage(side, []) for side in sides}
        side = max(sides, key=lambda side: abs(evidence[side]))
        if abs(evidence[side]) < _CLEAR_ADVANTAGE:
            return
        if max(map(profile.share_of_wins, range(len(rankings.sides)))) > _LISTED_FIRST:
            return
        added.append(side)
        how = "more" if evidence[side] > 0 else "less"
        yield Allowance(side, f"this side wins clearly {how} often than the strengths explain")
    for name, codes in rankings.context.codes.items():
        is_mark = _NEUTRAL.search(name) and name not in given and codes.max() == TRUE
        if is_mark and abs(profile.advantage(name, added)) >= _CLEAR_ADVANTAGE:
            yield Allowance(name, "the side's advantage differs on neutral ground")
