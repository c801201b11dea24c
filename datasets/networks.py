"""Tables of variables with a known graph: Bayesian networks, chains and planted links."""

import itertools
import re
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from posetra.numerics.arrays import Array, Floats


class BayesianNetwork(NamedTuple):
    """Each variable's values, its parents, and its chances as an array of (parents…, values)."""

    values: dict[str, list[str]]
    parents: dict[str, list[str]]
    chances: dict[str, Floats]

    @classmethod
    def from_bif(cls, text: str) -> Self:
        """Read the format of the bnlearn repository."""
        declared = re.findall(r"variable (\S+) \{\s*type discrete \[ \d+ \] \{ (.*?) \}", text)
        network = cls({name: values.split(", ") for name, values in declared}, {}, {})
        for head, body in re.findall(r"(?s)probability \( (.*?) \) \{(.*?)\}", text):
            name, *parents = re.split(r" \| |, ", head)
            chances = np.zeros([len(network.values[own]) for own in (*parents, name)])
            for given, numbers in re.findall(r"(?:table|\((.*?)\)) (.*?);", body):
                pairs = zip(parents, given.split(", "), strict=False)
                place = tuple(network.values[parent].index(value) for parent, value in pairs)
                chances[place] = list(map(float, numbers.split(",")))
            network.parents[name], network.chances[name] = parents, chances
        return network

    @classmethod
    def random(cls, size: int, evenness: float, seed: int) -> Self:
        """Two to four values and up to three parents. Low ``evenness`` is near certainty."""
        rng, network = np.random.default_rng(seed), cls({}, {}, {})
        for name in (f"v{number}" for number in range(size)):
            earlier = list(network.values)[-12:]
            count = min(rng.choice(4, p=[0.15, 0.4, 0.35, 0.1]), len(earlier))
            network.parents[name] = rng.choice(earlier, count, replace=False).tolist()
            network.values[name] = list("abcd"[: rng.integers(2, 5)])
            shape = [len(network.values[parent]) for parent in network.parents[name]]
            prior = np.full(len(network.values[name]), evenness if count else 2.0)
            network.chances[name] = 0.98 * rng.dirichlet(prior, shape) + 0.02 / len(prior)
        return network

    @property
    def moral_graph(self) -> set[frozenset[str]]:
        """The pairs that are related with all others held fixed: each family's members."""
        families = ([name, *parents] for name, parents in self.parents.items())
        return {frozenset(pair) for own in families for pair in itertools.combinations(own, 2)}

    def sample(self, rows: int, seed: int) -> pa.Table:
        """Independent rows, with the values as text."""
        rng = np.random.default_rng(seed)
        drawn: dict[str, Array] = {}
        while len(drawn) < len(self.values):
            for name, parents in self.parents.items():
                if name not in drawn and set(parents) <= set(drawn):
                    below = self.chances[name].cumsum(-1)[tuple(drawn[own] for own in parents)]
                    drawn[name] = (rng.random((rows, 1)) > below[..., :-1]).sum(1)
        return pa.table(
            {name: pa.array(own).take(drawn[name]) for name, own in self.values.items()}
        )


def gaussian_chain(rows: int, columns: int, correlation: float, rng: np.random.Generator) -> Floats:
    """(rows, columns) of standard normals, each of which follows the one before it."""
    chain = rng.normal(size=(rows, columns))
    for at in range(1, columns):
        chain[:, at] = correlation * chain[:, at - 1] + np.sqrt(1 - correlation**2) * chain[:, at]
    return chain


def answers(latent: Floats, points: int = 6) -> Array:
    """Standard normals as answers from 1 to ``points``, which are equally common."""
    cuts = [NormalDist().inv_cdf(point / points) for point in range(1, points)]
    return np.searchsorted(cuts, latent) + 1


def as_table(cells: Array, gaps: Array | None = None) -> pa.Table:
    """An array as the columns x0, x1, …, with no value where ``gaps`` is true."""
    masks = np.zeros(cells.shape, dtype=bool) if gaps is None else gaps
    columns = zip(cells.T, masks.T, strict=True)
    return pa.table({f"x{at}": pa.array(own, mask=mask) for at, (own, mask) in enumerate(columns)})
