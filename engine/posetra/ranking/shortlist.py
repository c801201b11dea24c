"""A model's shortlists for some queries, and the table that shows them."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from posetra.errors import InputError, counted
from posetra.numerics.arrays import Mask
from posetra.numerics.blas import single_blas
from posetra.ranking.evidence import PairEvidence
from posetra.ranking.model import Model
from posetra.ranking.picks.chances import couple
from posetra.ranking.picks.cover import rows_needed
from posetra.ranking.picks.picker import Outlook, Picker, Wish
from posetra.ranking.prediction import evidence_blocks
from posetra.remedies import Remedy, flag
from posetra.result import Result
from posetra.tables.origin import Notice
from posetra.tables.queries import Queries
from posetra.tables.result import summary_table


def picker_of(model: Model) -> Picker:
    """The model's picker, which only a fit for shortlists has."""
    if model.picker is None:
        raise InputError(
            f"This model was fitted without {flag('pick')} or {flag('cover')}, so it has learned "
            "no shortlists. Fit it again with one of them.",
            Remedy(pick=None, cover=None),
        )
    return model.picker


def wish_of(model: Model, pick: int | None, cover: float | None) -> Wish | None:
    """The list that is asked for, or else the one that the model was fitted for."""
    wish = Wish(pick, cover)
    if wish == Wish():
        wish = Wish(model.settings.pick, model.settings.cover)
    wish.check(len(model.labels))
    return None if wish == Wish() else wish


def outlook_of(model: Model, features: pa.Table, evidence: PairEvidence) -> Outlook:
    """What may happen to queries with these features and this evidence."""
    points = model.space.points(features, len(evidence.share))
    return picker_of(model).outlook(points, couple(evidence))


def shortlists(model: Model, queries: Queries, wish: Wish) -> Iterator[tuple[slice, Outlook, Mask]]:
    """For each block of queries: its rows, its outlook, and its (queries, labels) lists."""
    picker = picker_of(model)
    for rows, evidence in evidence_blocks(model, queries, complete=True):
        outlook = outlook_of(model, queries.features[rows], evidence)
        yield rows, outlook, picker.lists(outlook, wish)


def shortlist_table(model: Model, queries: Queries, wish: Wish) -> pa.Table:
    """A row for each query and listed label, the least expected loss first."""
    has_scores, labels = picker_of(model).score_name is not None, pa.array(model.labels)
    names, parts = queries.names, []
    for rows, outlook, listed in shortlists(model, queries, wish):
        order = np.argsort(np.where(listed, outlook.risks, np.inf), axis=1, kind="stable")
        query, place = np.nonzero(np.take_along_axis(listed, order, axis=1))
        label = order[query, place]
        columns = {"query": names[rows].take(query), "label": labels.take(label)}
        columns["position"] = place + 1
        if has_scores:
            columns["expected_loss"] = outlook.expected_losses[query, label]
        parts.append(pa.table(columns | {"chance_best": outlook.chances[query, label]}))
    return pa.concat_tables(parts)


def with_shortlist(prediction: Result, model: Model, queries: Queries, wish: Wish) -> Result:
    """A prediction with ``shortlist`` as its main table."""
    with single_blas():
        table = shortlist_table(model, queries, wish)
    facts, origin = prediction.summary, prediction.origin
    if wish != Wish(model.settings.pick, model.settings.cover):
        stale = ("estimated_hit_rate", "estimated_shortlist_size", "estimated_loss")
        facts = {key: value for key, value in facts.items() if not key.startswith(stale)}
        origin = origin.without("lists_everything").noting(*cover_notices(picker_of(model), wish))
    if 0 in prediction["orders"]["neighbours"].unique().to_pylist():
        text = "The shortlist of a query with no training row nearby is a guess."
        origin = origin.noting(Notice("far_shortlist", text))
    facts |= wish._asdict() | {"shortlist_size": table.num_rows / max(queries.rows, 1)}
    # A prediction makes its large tables only when they are asked for.
    others = {name: partial(prediction.__getitem__, name) for name in prediction}
    tables = {"shortlist": table, **others, "summary": summary_table(**facts)}
    return Result(prediction.kind, tables, prediction.parameters | wish._asdict(), origin)


def cover_notices(picker: Picker, wish: Wish) -> list[Notice]:
    """Why every list holds every label, where it does."""
    if wish.cover is None or picker.calibration.threshold(wish.cover) > 0:
        return []
    needed = counted(rows_needed(wish.cover), "row")
    text = (
        "Every shortlist holds all the labels: the held-out rows do not show that shorter "
        f"ones reach {flag('cover')} {wish.cover:g}. That takes at least {needed}, or more if "
        f"they are in groups. Add rows, lower {flag('cover')}, or use {flag('pick')}."
    )
    return [Notice("lists_everything", text, Remedy(cover=None, pick=1))]
