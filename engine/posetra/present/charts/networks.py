"""From weighted links between names to a network whose linked nodes stand near each other."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from posetra.present.charts.chart import Edge, Look, Network

_SWEEPS = 4


class Link(NamedTuple):
    """A link between two names. ``strength`` is positive, on any scale."""

    a: str
    b: str
    strength: float
    look: Look


def network(title: str, caption: str, links: Sequence[Link]) -> Network:
    """The network of these links. Each connected part is one run of its nodes."""
    neighbours: dict[str, list[str]] = defaultdict(list)
    for link in links:
        neighbours[link.a].append(link.b)
        neighbours[link.b].append(link.a)
    parts = sorted(_connected_parts(neighbours), key=len, reverse=True)
    nodes = [node for part in parts for node in _with_short_links(part, neighbours)]
    place = {node: at for at, node in enumerate(nodes)}
    strongest = max((link.strength for link in links), default=0) or 1
    edges = [Edge(place[k.a], place[k.b], k.strength / strongest, k.look) for k in links]
    return Network(title, caption, nodes, edges)


def _connected_parts(neighbours: dict[str, list[str]]) -> list[list[str]]:
    """Each part's nodes in depth-first order, from a node with the fewest links."""
    seen: set[str] = set()
    parts = []
    for start in sorted(neighbours, key=lambda node: len(neighbours[node])):
        part, waiting = [], [start]
        while waiting:
            if (node := waiting.pop()) not in seen:
                seen.add(node)
                part.append(node)
                waiting += sorted(neighbours[node], key=lambda other: -len(neighbours[other]))
        if part:
            parts.append(part)
    return parts


def _with_short_links(order: list[str], neighbours: dict[str, list[str]]) -> list[str]:
    """Move each node in turn to where the links' total length is least."""

    def length(candidate: list[str]) -> int:
        place = {node: at for at, node in enumerate(candidate)}
        return sum(abs(place[a] - place[b]) for a in candidate for b in neighbours[a])

    for node in order * (_SWEEPS if len(order) <= 60 else 0):
        rest = [other for other in order if other != node]
        order = min(([*rest[:at], node, *rest[at:]] for at in range(len(order))), key=length)
    return order
