"""The columns ``direct``, ``theta_direct`` and ``explained_by``."""

import math

import numpy as np
import pyarrow as pa

from posetra.itemsets.design.arrangement import arranged
from posetra.itemsets.interactions.direct.joint import fit_jointly
from posetra.itemsets.interactions.direct.sample import HeldFixed
from posetra.itemsets.interactions.screening import Screening
from posetra.numerics import pvalues
from posetra.tables.columns import floats, to_numpy


def with_direct(table: pa.Table, screening: Screening) -> pa.Table:
    """Add the columns to a table that has all of a screening's significant itemsets.

    A finding's p-value as a direct one is the largest of its own and those in its items'
    regressions. These are corrected as the screening's were, for all its tests.
    """
    subject, options, design = screening.subject, screening.options, screening.design
    rows = np.flatnonzero(to_numpy(table["significant"]))
    direct, theta = np.zeros(table.num_rows, dtype=bool), np.full(table.num_rows, np.nan)
    explained_by: list[list[str]] = [[] for _ in range(table.num_rows)]
    if len(rows):
        arrangement = arranged(subject.data, design)
        alone = to_numpy(table["theta"])[rows]
        joint = fit_jointly(
            arrangement.log,
            findings=[tuple(sorted(ids)) for ids in table["ids"].take(rows).to_pylist()],
            theta=alone,
            sources=subject.tags[:, 0],
            background=HeldFixed(
                arrangement.groups, arrangement.customer, design.size, design.one_offs > 0
            ),
            gaps=subject.gaps,
        )
        log_p = np.maximum(joint.log_p, to_numpy(table["log10_p"])[rows] * pvalues.LN_10)
        correction = options.correction
        direct[rows] = pvalues.adjust(log_p, screening.tests, correction) <= math.log(options.alpha)
        # Where a cell is empty, only the regressions' prior kept the estimate finite.
        theta[rows] = np.where(direct[rows] & np.isinf(alone), alone, joint.theta)
        names = subject.data.items["name"].to_pylist()
        for row, items in zip(rows, joint.explained_by, strict=True):
            if not direct[row]:
                explained_by[row] = [names[item] for item in items]
    return (
        table.append_column("direct", pa.array(direct))
        .append_column("theta_direct", floats(theta))
        .append_column("explained_by", pa.array(explained_by, pa.list_(pa.string())))
    )
