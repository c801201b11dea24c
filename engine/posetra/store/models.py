"""A fitted model as JSON and a table of arrays, and back. Loading one runs no stored code."""

from dataclasses import fields, replace
from typing import Any

import numpy as np
import pyarrow as pa

from posetra.errors import StoreError
from posetra.numerics.arrays import Array, blocks
from posetra.ranking.baseline import Baseline
from posetra.ranking.learners import registry
from posetra.ranking.model import Frontier, Model
from posetra.ranking.picks.cases import Cases
from posetra.ranking.picks.chances import Chances
from posetra.ranking.picks.cover import CoverCalibration
from posetra.ranking.picks.discount import Discount
from posetra.ranking.picks.expected_loss import LossScale, PowerLaw
from posetra.ranking.picks.forest import Grove, ScoreForest
from posetra.ranking.picks.picker import Picker
from posetra.ranking.settings import Settings
from posetra.ranking.space import Nominal, Numeric, Space
from posetra.store.entry import Entry, Packed
from posetra.tables.origin import Notice, Origin

# These names, and the classes' field names, are part of the store's format.
_PARTS: dict[str, type[Any]] = {
    **registry.PARTS,
    "baseline": Baseline,
    "cases": Cases,
    "chances": Chances,
    "cover_calibration": CoverCalibration,
    "discount": Discount,
    "frontier": Frontier,
    "grove": Grove,
    "loss_scale": LossScale,
    "model": Model,
    "nominal": Nominal,
    "numeric": Numeric,
    "origin": Origin,
    "picker": Picker,
    "power_law": PowerLaw,
    "score_forest": ScoreForest,
    "settings": Settings,
    "space": Space,
}
_BYTES_PER_ROW = 1 << 26


def pack_model(model: Model, columns: tuple[str, ...]) -> Packed:
    """``columns`` are the labels in the order in which ``predict`` returns them."""
    if model.settings.estimator is not None or callable(model.settings.metric):
        own = "metric function" if callable(model.settings.metric) else "estimator"
        raise StoreError(
            f"A ranker with your own {own} cannot be stored, because a store holds no code. "
            "Store its predictions, or keep the ranker with pickle or joblib."
        )
    part_names = {kind: name for name, kind in _PARTS.items()}
    arrays: dict[int, tuple[int, Array]] = {}

    def pack(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            number = arrays.setdefault(id(value), (len(arrays), value))[0]
            return {"array": number, "dtype": value.dtype.str, "shape": value.shape}
        if type(value) in part_names:
            state = {field.name: pack(getattr(value, field.name)) for field in fields(value)}
            return {"part": part_names[type(value)], "state": state}
        if isinstance(value, Notice):
            return {"notice": value.code, "text": value.text}
        if isinstance(value, dict):
            return {"mapping": value}
        return list(map(pack, value)) if isinstance(value, tuple) else value

    details = {"columns": columns, "model": pack(model)}
    pieces = (
        pa.table({"array": [number], "data": [array.ravel().view(np.uint8)[part].tobytes()]})
        for number, array in arrays.values()
        for part in blocks(array.nbytes, _BYTES_PER_ROW)
    )
    described = {name: [table] for name, table in model.describe().items()}
    return details, {**described, "arrays": pieces}


def unpack_model(entry: Entry) -> tuple[Model, tuple[str, ...]]:
    """The inverse of ``pack_model``."""
    table = entry.read("arrays")
    data: dict[int, bytearray] = {}
    for number, piece in zip(table["array"].to_pylist(), table["data"], strict=True):
        data.setdefault(number, bytearray()).extend(piece.as_py())

    def unpack(value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(unpack, value))
        if not isinstance(value, dict):
            return value
        if "array" in value:
            return np.frombuffer(data[value["array"]], value["dtype"]).reshape(value["shape"])
        if "part" in value:
            return _PARTS[value["part"]](**{k: unpack(v) for k, v in value["state"].items()})
        if "notice" in value:
            return Notice(value["notice"], value["text"])
        return value["mapping"]

    details = entry.record["details"]
    model = unpack(details["model"])
    origin = replace(model.origin, notices=tuple(map(_coded, model.origin.notices)))
    return replace(model, origin=origin), tuple(details["columns"])


def _coded(notice: Notice) -> Notice:
    """Format 1 kept no codes. Prediction needs this one, whose opening word was fixed then."""
    if notice.code == "uncoded" and notice.startswith("Abstaining"):
        return Notice("abstains", notice)
    return notice
