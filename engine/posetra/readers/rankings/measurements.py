"""Measurements: each row gives one label's score for one id."""

import numpy as np
import pyarrow.compute as pc

from posetra.errors import InputError, counted, excerpt, listing
from posetra.order.arrays import Array, offsets_of
from posetra.readers.rankings.form import Answers, Form, Found, number_labels
from posetra.readers.scan import values
from posetra.tables.columns import to_numpy
from posetra.tables.origin import Notice
from posetra.tables.placings import Placings

_PENALTY = 10
"""A failed run counts as this many times the cutoff, which is the measure known as PAR10."""


def _read(answers: Answers) -> Found:
    if answers.ids is None:
        raise InputError("Measurements need --id: the columns whose rows are ranked together.")
    names = answers.columns["label"]
    joined = values.joined([answers.table[name] for name in names])
    labels, label = number_labels({", ".join(names): joined})
    scores, notices = _penalised(answers, answers.numbers(answers.columns["score"][0]))

    measured = np.flatnonzero(~np.isnan(scores))
    # Summing in the order of the values makes the mean independent of the rows' order.
    measured = measured[np.argsort(scores[measured], kind="stable")]
    keys = answers.instance[measured].astype(np.int64) * len(labels) + label[measured, 0]
    cells, cell, times = np.unique(keys, return_inverse=True, return_counts=True)
    placings = Placings(
        len(labels),
        offsets=offsets_of(np.bincount(cells // len(labels), minlength=answers.rows)),
        label=(cells % len(labels)).astype(np.int32),
        place=np.bincount(cell, scores[measured]) / times,
    )
    if repeated := int((times > 1).sum()):
        text = (
            f"Averaged the scores of {counted(repeated, 'label')} measured more than once for one "
            "id. If those are different instances, add columns to --id."
        )
        notices.append(Notice("averaged_scores", text))
    if empty := len(scores) - len(measured):
        text = f"Left {counted(empty, 'measurement')} without a score unranked."
        notices.append(Notice("empty_scores", text))
    return Found(labels, placings, "measurements", notices)


def _penalised(answers: Answers, scores: Array) -> tuple[Array, list[Notice]]:
    """The scores, with a penalty for the runs that reached the cutoff or did not end well."""
    status = answers.columns.get("status")
    if answers.cutoff is None:
        if status:
            raise InputError("--status needs --cutoff, which sets what a failed run costs.")
        return scores, []
    failed = scores >= answers.cutoff
    if status:
        words = values.texts(answers.table[status[0]])
        ended_well = to_numpy(pc.equal(pc.utf8_lower(words), "ok").fill_null(False))
        if not ended_well.any():
            raise InputError(
                f"Column {excerpt(status[0])} has {listing(pc.unique(words))}, and no 'ok'. "
                "Write ok for the runs that finished, or leave out --status."
            )
        failed |= ~ended_well
    penalty = _PENALTY * answers.cutoff
    text = f"Counted {counted(int(failed.sum()), 'run')} that failed or timed out as {penalty:,g}."
    return np.where(failed, penalty, scores), [Notice("failed_runs", text)]


MEASUREMENTS = Form(
    "one measurement in each row",
    "--id COLUMN --label COLUMN --score COLUMN",
    ("label", "score"),
    _read,
    allows=("status",),
    long=True,
)
