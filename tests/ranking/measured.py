"""Small measured data for the tests of shortlists."""

import numpy as np
import pandas as pd

import posetra


def scored(X, scores, labels="abcdefgh", **options):
    columns = {f"x{i}": column for i, column in enumerate(np.transpose(X))}
    names = list(labels[: scores.shape[1]])
    table = pd.DataFrame(columns | dict(zip(names, scores.T, strict=True)))
    return posetra.read_rankings(table.assign(**options.pop("more", {})), scores=names, **options)


def trials(rows, seed=0, noise=0.5):
    """Four labels whose scores follow the first two of three features."""
    rng = np.random.default_rng(seed)
    X = rng.random((rows, 3))
    return X, (X - 0.5) @ [[4, -4, 0, 1], [0, 1, 3, -3], [0] * 4] + rng.normal(0, noise, (rows, 4))


def lists_of(result):
    """Each query's shortlist, in its order."""
    lists = {}
    for row in result["shortlist"].to_pylist():
        lists.setdefault(row["query"], []).append(row["label"])
    return list(lists.values())
