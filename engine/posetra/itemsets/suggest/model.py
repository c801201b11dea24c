"""A fitted model."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyarrow as pa

from posetra.itemsets.suggest.catalogue import Catalogue
from posetra.itemsets.suggest.chances import Formula
from posetra.itemsets.suggest.history import History
from posetra.tables.origin import Origin
from posetra.tables.transactions import Transactions


@dataclass(frozen=True, eq=False)
class SuggestionModel:
    """All that is needed to score a cart."""

    items: pa.Table
    """``name``, and with a product table ``label``, in the catalogue's order."""
    catalogue: Catalogue
    formula: Formula
    history: History
    """The baskets of the log's customers. Nothing else in a model is about a customer."""
    backtest: pa.Table
    calibration: pa.Table
    facts: Mapping[str, Any]
    """The summary."""
    reading: dict[str, Any]
    """See ``how_to_read``."""
    origin: Origin

    def __getstate__(self) -> dict[str, Any]:
        """The history may be in a file that only this process has open, so a copy holds it."""
        return vars(self) | {"history": partial(iter, list(self.history()))}


def how_to_read(log: Transactions) -> dict[str, Any]:
    """Whether a log was order lines, and those of its columns that a file of carts may have."""
    roles = {"id": "id", "item": "items", "customer": "customer", "quantity": "quantity"}
    columns = {option: log.roles.columns(role) for option, role in roles.items()}
    return {"from_lines": log.from_lines, "columns": columns}
