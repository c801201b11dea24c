"""Measurements: each row gives one label's score for one id."""

from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from posetra.errors import InputError, counted, excerpt, listing
from posetra.numerics.arrays import Floats, Ids, offsets_of
from posetra.readers.rankings.form import Answers, Form, Found, number_labels
from posetra.readers.rankings.side_names import LOSING, WINNING
from posetra.readers.scan import values
from posetra.readers.scan.values import MISSING
from posetra.remedies import Remedy, flag
from posetra.tables.columns import to_numpy
from posetra.tables.origin import Notice
from posetra.tables.placings import Placings

_PENALTY = 10
"""A failed run counts as this many times the cutoff, which is the measure known as PAR10."""
_MARKS = (
    ({"best", "most", "b"}, {"worst", "least", "w"}),
    (WINNING, LOSING),
    ({"1", "+1"}, {"-1"}),
)
"""The marks of the first place and of the last."""
_MOST_MARKS = 12


def _read(answers: Answers) -> Found:
    if answers.ids is None:
        raise InputError(
            f"Measurements need {flag('id')}: the columns whose rows are ranked together."
        )
    names = answers.columns["label"]
    joined = values.joined([answers.table[name] for name in names])
    labels, label = number_labels({", ".join(names): joined})
    if "best" in answers.columns:
        return _of_marks(answers, labels, label[:, 0], _ticked_places(answers), ties=False)
    if marks := _marks(answers):
        return _of_marks(answers, labels, label[:, 0], *marks)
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
    return Found(labels, placings, "measurements", notices, scored=True)


def marks_in(cells: Sequence[str | None]) -> dict[str, float] | None:
    """The places that words such as best and worst, or W, D and L, stand for. Others have 2."""
    present = {(cell or "").casefold() for cell in cells}
    present = {"" if cell in MISSING else cell for cell in present}
    for first, last in _MARKS:
        if present & first and present & last and len(present - first - last) <= 1:
            return dict.fromkeys(first, 1.0) | dict.fromkeys(last, 3.0)
    return None


def _marks(answers: Answers) -> tuple[Floats, bool] | None:
    """Each row's place if the scores are such marks, and whether equal places are ties."""
    if answers.options.lower_is_better or answers.options.tie_tolerance:
        return None
    cell, distinct = values.encode(answers.table[answers.columns["score"][0]])
    if len(distinct) > _MOST_MARKS or not (marks := marks_in(distinct.to_pylist())):
        return None
    place = np.array([marks.get((own or "").casefold(), 2.0) for own in distinct.to_pylist()])[cell]
    each_once = all((np.bincount(answers.instance, place == end) == 1).all() for end in (1, 3))
    return None if "-1" in marks and not each_once else (place, "lost" in marks)


def _ticked_places(answers: Answers) -> Floats:
    """Each row's place, from a column that ticks the best and one that ticks the worst."""
    (best,), (worst,) = answers.columns["best"], answers.columns["worst"]
    is_best, is_worst = (
        values.numbers(answers.table[name], name, ticks=True) for name in (best, worst)
    )
    if (faulty := (is_best > 1) | (is_worst > 1) | (is_best + is_worst == 2)).any():
        raise InputError(
            f"In data row {faulty.argmax() + 1}, {listing([best, worst])} are both ticked, or hold "
            "more than a tick. Write 1 for the label that was chosen, and 0 for the others."
        )
    return np.where(is_best == 1, 1.0, np.where(is_worst == 1, 3.0, 2.0))


def _of_marks(answers: Answers, labels: list[str], label: Ids, place: Floats, ties: bool) -> Found:
    keys = answers.instance.astype(np.int64) * len(labels) + label
    order = np.argsort(keys, kind="stable")
    if (twice := np.diff(keys[order]) == 0).any():
        row = order[twice.argmax() + 1]
        raise InputError(
            f"Data row {row + 1} marks {excerpt(labels[label[row]])} a second time for one id. Add "
            f"to {flag('id')} the columns that tell the sets apart."
        )
    offsets = offsets_of(np.bincount(answers.instance, minlength=answers.rows))
    placings = Placings(len(labels), offsets, label[order], place[order], equal_is_tie=ties)
    return Found(labels, placings, "results by label" if ties else "sets with their best and worst")


def _penalised(answers: Answers, scores: Floats) -> tuple[Floats, list[Notice]]:
    """The scores, with a penalty for the runs that reached the cutoff or did not end well."""
    status = answers.columns.get("status")
    if answers.options.cutoff is None:
        if status:
            raise InputError(
                f"{flag('status')} needs {flag('cutoff')}, which sets what a failed run costs."
            )
        return scores, _status_notices(
            answers, f"{flag('cutoff')} with the time limit, and {flag('status')}"
        )
    failed = scores >= answers.options.cutoff
    if status:
        words = values.texts(answers.table[status[0]])
        ended_well = to_numpy(pc.equal(pc.utf8_lower(words), "ok").fill_null(False))
        if not ended_well.any():
            raise InputError(
                f"Column {excerpt(status[0])} has {listing(pc.unique(words))}, and no 'ok'. Write "
                f"ok for the runs that finished, or leave out {flag('status')}.",
                Remedy(status=None),
            )
        failed |= ~ended_well
    penalty = _PENALTY * answers.options.cutoff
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
                complete = answers.options.cutoff is not None
                return [Notice("status_column", text, *[Remedy(status=name)] * complete)]
    return []


MEASUREMENTS = Form(
    "a measurement in each row, with an id",
    {"label": "COLUMN", "score": "COLUMN"},
    _read,
    allows=("status",),
    long=True,
)
TICKED = Form(
    "ticks for best and worst, with an id",
    {"label": "COLUMN", "best": "COLUMN", "worst": "COLUMN"},
    _read,
    long=True,
)
