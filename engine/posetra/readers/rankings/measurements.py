"""Measurements: each row gives one label's score for one id."""

import numpy as np
import pyarrow.compute as pc

from posetra.errors import InputError, counted, excerpt, listing
from posetra.numerics.arrays import Floats, offsets_of
from posetra.readers.rankings.form import Answers, Form, Found, number_labels
from posetra.readers.scan import values
from posetra.remedies import flag
from posetra.tables.columns import to_numpy
from posetra.tables.origin import Notice
from posetra.tables.placings import Placings

_PENALTY = 10
"""A failed run counts as this many times the cutoff, which is the measure known as PAR10."""


def _read(answers: Answers) -> Found:
    if answers.ids is None:
        raise InputError(
            f"Measurements need {flag('id')}: the columns whose rows are ranked together."
        )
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
            f"id. If those are different instances, add columns to {flag('id')}."
        )
        notices.append(Notice("averaged_scores", text))
    if empty := len(scores) - len(measured):
        text = f"Left {counted(empty, 'measurement')} without a score unranked."
        notices.append(Notice("empty_scores", text))
    return Found(labels, placings, "measurements", notices)


def _penalised(answers: Answers, scores: Floats) -> tuple[Floats, list[Notice]]:
    """The scores, with a penalty for the runs that reached the cutoff or did not end well."""
    status = answers.columns.get("status")
    if answers.cutoff is None:
        if status:
            raise InputError(
                f"{flag('status')} needs {flag('cutoff')}, which sets what a failed run costs."
            )
        return scores, _status_notices(
            answers, f"{flag('cutoff')} with the time limit, and {flag('status')}"
        )
    failed = scores >= answers.cutoff
    if status:
        words = values.texts(answers.table[status[0]])
        ended_well = to_numpy(pc.equal(pc.utf8_lower(words), "ok").fill_null(False))
        if not ended_well.any():
            raise InputError(
                f"Column {excerpt(status[0])} has {listing(pc.unique(words))}, and no 'ok'. Write "
                f"ok for the runs that finished, or leave out {flag('status')}."
            )
        failed |= ~ended_well
    penalty = _PENALTY * answers.cutoff
    text = f"Counted {counted(int(failed.sum()), 'run')} that failed or timed out as {penalty:,g}."
    notices = [Notice("failed_runs", text)]
    if not status:
        notices += _status_notices(answers, flag("status"))
    return np.where(failed, penalty, scores), notices


def _status_notices(answers: Answers, remedy: str) -> list[Notice]:
    """A warning if some column seems to mark failed runs, whose times would count as real."""
    for name in answers.stream.columns:
        if name.lower().endswith("status"):
            words = pc.unique(pc.utf8_lower(values.texts(answers.stream.sample[name]))).to_pylist()
            if "ok" in words and len(words) > 1:
                text = (
                    f"Column {excerpt(name)} is not always 'ok'. To count such runs as failed, "
                    f"however soon they ended, add {remedy} {excerpt(name)}."
                )
                return [Notice("status_column", text)]
    return []


MEASUREMENTS = Form(
    "one measurement in each row",
    f"{flag('id', 'COLUMN')} {flag('label', 'COLUMN')} {flag('score', 'COLUMN')}",
    ("label", "score"),
    _read,
    allows=("status",),
    long=True,
)
