"""``suggest`` and ``Suggester``."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

import pyarrow as pa

from posetra.errors import InputError
from posetra.itemsets.suggest import analysis
from posetra.itemsets.suggest.fitting import fit_model
from posetra.itemsets.suggest.model import SuggestionModel, how_to_read
from posetra.options.suggest import SuggestOptions
from posetra.readers.transactions.carts import item_texts, read_carts
from posetra.readers.transactions.read import read_transactions
from posetra.remedies import Remedy, flag
from posetra.result import Result
from posetra.runtime import using
from posetra.tables.carts import NamedCarts
from posetra.tables.transactions import Transactions

Items = str | int | Iterable[str | int]


class Suggester:
    """Learns from a log what belongs with a cart, for a known customer or a stranger.

    ``Suggester().fit(log).suggest(["gin"], for_="17")``. A fitted one can be saved in a ``Store``.

    Args:
        pick: How many items to suggest for a cart. The backtest counts as many.
    """

    def __init__(
        self,
        pick: int = SuggestOptions.pick,
        *,
        threads: int | None = None,
        memory_limit: int | str | None = None,
    ) -> None:
        self.pick = SuggestOptions(pick=pick).pick
        self.threads = threads
        self.memory_limit = memory_limit
        self._model: SuggestionModel | None = None

    def __repr__(self) -> str:
        if self._model is None:
            return f"Suggester(pick={self.pick})"
        facts = self._model.facts
        return f"<Suggester: {facts['items']:,} items, {facts['customers']:,} customers>"

    @classmethod
    def of(cls, model: SuggestionModel) -> Self:
        """The suggester of a model that is already fitted."""
        suggester = cls(model.facts["backtest_pick"])
        suggester._model = model
        return suggester

    @property
    def model(self) -> SuggestionModel:
        """What ``fit`` has learned."""
        if self._model is None:
            raise InputError("This Suggester has learned nothing yet. Call fit(log) first.")
        return self._model

    def fit(self, data: object, *, customer: str | None = None, time: str | None = None) -> Self:
        """Learn from Transactions, or from a source that ``read_transactions`` reads, and backtest.

        ``customer`` and ``time`` name those columns, where they are not recognised.
        """
        with using(self.threads, self.memory_limit):
            self._model = fit_model(
                read_transactions(data, customer=customer, time=time), self.pick
            )
        return self

    def suggest(
        self,
        items: Items = (),
        *,
        for_: str | int | None = None,
        carts: object = None,
        pick: int | None = None,
    ) -> Result:
        """The likeliest items for one cart or for many. See ``posetra.suggest``."""
        options = SuggestOptions.among({**locals(), "pick": self.pick if pick is None else pick})
        with using(self.threads, self.memory_limit):
            wanted = _carts(items, options, self.model.reading)
            return analysis.suggest_for(self.model, wanted, options.pick, weights=False)

    def describe(self) -> Result:
        """The backtest, and the model as ``weights``, ``items``, ``nodes`` and ``links``."""
        return analysis.describe(self.model)


def suggest(
    data: object,
    items: Items = (),
    *,
    for_: str | int | None = None,
    carts: object = None,
    pick: int = SuggestOptions.pick,
    customer: str | None = None,
    time: str | None = None,
    threads: int | None = None,
    memory_limit: int | str | None = None,
) -> Result:
    """Suggest the items that are likeliest to be missing from a cart.

    Args:
        data: Transactions, or a source that ``read_transactions`` reads. Or a fitted ``Suggester``.
        items: What the cart holds. An item that the log has never had is ignored, with a notice.
        for_: The customer whose cart it is.
        carts: Many carts: a source with the log's columns, Transactions, or lists of items.
        pick: How many items to suggest for each cart.
        customer: The log's column of customers, and ``time`` that of times, if not recognised.

    Returns:
        ``suggestions``: each cart's items by ``position``, with the ``chance`` that an item is the
        one that is missing, and ``because``, which lists what raised it most: items of the cart,
        ``habit``, or else ``popularity``. ``backtest`` and ``calibration`` say how the model did on
        baskets that it had not seen. From a log, the tables of ``Suggester.describe`` follow.
    """
    options = SuggestOptions.among(locals())
    with using(threads, memory_limit):
        if not isinstance(data, Suggester):
            log = read_transactions(data, customer=customer, time=time)
            return fit_and_suggest(log, items, options)[1]
        if customer is not None or time is not None:
            raise InputError(
                f"The model is already fitted, so {flag('customer')} and {flag('time')}, which "
                f"name a log's columns, cannot apply. {flag('for_')} says whose cart it is."
            )
        return data.suggest(items, for_=for_, carts=carts, pick=pick)


def fit_and_suggest(
    log: Transactions, items: Items, options: SuggestOptions
) -> tuple[SuggestionModel, Result]:
    """A new model and its suggestions. The carts are read first, so that a slip wastes no time."""
    wanted = _carts(items, options, how_to_read(log))
    model = fit_model(log, options.pick)
    return model, analysis.suggest_for(model, wanted, options.pick, weights=True)


def _carts(items: Items, options: SuggestOptions, reading: dict[str, Any]) -> NamedCarts:
    names = item_texts(items)
    if options.carts is None:
        carts = NamedCarts.of_lists([names])
    elif names:
        raise InputError(
            f"Give either the items of one cart, or many carts as {flag('carts')}.",
            Remedy(carts=None),
        )
    else:
        carts = read_carts(options.carts, reading["columns"], reading["from_lines"])
    if options.for_ is None:
        return carts
    if not reading["columns"]["customer"]:
        raise InputError(
            f"The log has no customers, so {flag('for_')} cannot apply. Name its column of "
            f"customers with {flag('customer')}, or leave that out.",
            Remedy(for_=None),
        )
    if carts.customers.null_count < len(carts):
        raise InputError(
            f"The carts name their own customers, so {flag('for_')} cannot apply. Leave it out.",
            Remedy(for_=None),
        )
    (name,) = item_texts([options.for_]) or [""]
    return replace(carts, customers=pa.repeat(name, len(carts)))
