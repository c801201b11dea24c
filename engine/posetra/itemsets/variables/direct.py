"""The links that hold with the other columns held fixed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from posetra.itemsets.variables.models import Regressions, Term
from posetra.itemsets.variables.neighbours import Neighbours
from posetra.itemsets.variables.sample import Sample
from posetra.itemsets.variables.screening import TestedSets
from posetra.numerics.arrays import Floats, Ids
from posetra.numerics.blas import single_blas
from posetra.runtime import parallel, progress
from posetra.tables.variables import VariableTable

_CONFIRMED = math.log(0.01)
"""What a link that one column chooses must reach in the other column's regression."""


class DirectLink(NamedTuple):
    """A link's test in the regression that chose it."""

    kl: float
    log_p: float
    log_adjusted: float
    direction: float
    """The sign of its trend, or NaN if its columns' regressions disagree on that."""
    given: tuple[int, ...]
    """The columns that were held fixed."""


class Network(NamedTuple):
    """The direct links, by their ascending columns."""

    links: dict[Term, DirectLink | None]
    """None for a pair that is direct because nothing else joins its columns."""
    rows: int
    """The rows that were searched."""
    crowded: list[int]
    """The columns whose regressions had no room for all their terms."""


def direct_links(table: VariableTable, families: Sequence[TestedSets], alpha: float) -> Network:
    """Search among the columns that significant sets connect, so that noise starts no search."""
    count = len(table.variables)
    chosen = [own.log_p.argsort(kind="stable")[: own.significant(alpha).sum()] for own in families]
    sets = [own.members[rows].tolist() for own, rows in zip(families, chosen, strict=True)]
    pairs, triples = sets[0], [tuple(members) for own in sets[1:] for members in own]
    if not pairs and not triples:
        return Network({}, table.total, [])
    kl = np.zeros((count, count))
    kl[tuple(families[0].members[chosen[0]].T)] = families[0].kl[chosen[0]]
    kl += kl.T
    component = _components(count, [*pairs, *triples])
    sample, log_tests = Sample.of(table), math.log(count * (count - 1))
    log_level = math.log(alpha) - log_tests

    def searched(column: int) -> Neighbours:
        search = Neighbours(Regressions(sample, column), column, kl, log_level)
        others = np.flatnonzero(component == component[column]).tolist()
        rests = [_without(triple, column) for triple in triples if column in triple]
        search.search(_without(others, column), rests)
        return search

    # Where columns have few values the rows collapse, and the steps are too small for threads.
    is_dense = np.median([len(column.outcomes) for column in sample.columns[:-1]]) > 4
    searches = []
    with single_blas(), progress("Finding the direct links", count) as advance:
        for search in parallel(searched, range(count)) if is_dense else map(searched, range(count)):
            searches.append(search)
            advance(1)
        links: dict[Term, DirectLink | None] = {}
        proposed = {tuple(sorted((at, *t))) for at, own in enumerate(searches) for t in own.model}
        for members in sorted(proposed, key=lambda members: (len(members), members)):
            has_pairs = len(members) == 2 or all(_without(members, at) in links for at in members)
            if has_pairs and (link := _confirmed(members, searches, log_level, log_tests)):
                links[members] = link
    links |= dict.fromkeys(_bridges(count, list(links), pairs, kl))
    crowded = [column for column, search in enumerate(searches) if search.is_full]
    return Network(links, int(sample.counts.sum()), crowded)


def _confirmed(
    members: Term, searches: Sequence[Neighbours], log_level: float, log_tests: float
) -> DirectLink | None:
    """A link that reaches the level in one column's regression, and shows in the others' too."""
    gains = {at: searches[at].evidence(_without(members, at)) for at in members}
    column = min(members, key=lambda at: gains[at].log_p)
    best = gains[column]
    if best.log_p > log_level or any(gain.log_p > _CONFIRMED for gain in gains.values()):
        return None
    directions = {gain.direction for gain in gains.values()}
    return DirectLink(
        kl=best.g / 2 / best.rows,
        log_p=best.log_p,
        log_adjusted=best.log_p + log_tests,
        direction=best.direction if len(directions) == 1 else math.nan,
        given=tuple(sorted(set(searches[column].columns) - set(members))),
    )


def _without(members: Sequence[int], column: int) -> Term:
    return tuple(member for member in members if member != column)


def _components(count: int, sets: Sequence[Sequence[int]]) -> Ids:
    """A number for each column, which columns share if a path of these sets connects them."""
    component = np.arange(count)
    for first, *rest in sets:
        for other in rest:
            component[component == component[other]] = component[first]
    return component


def _bridges(count: int, direct: list[Term], pairs: list[list[int]], kl: Floats) -> list[Term]:
    """The strongest significant pairs between columns that no path of direct links connects.

    Some direct link must join such columns. The regressions miss it where near copies of a column
    can stand in for each other, or where it is too weak to show in their sample.
    """
    component = _components(count, direct)
    bridges: list[Term] = []
    for a, b in sorted(pairs, key=lambda pair: -kl[pair[0], pair[1]]):
        if component[a] != component[b]:
            component[component == component[b]] = component[a]
            bridges.append((a, b))
    return bridges
