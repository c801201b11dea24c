"""The refusal of a table whose layout is not plain, with the ways in which it might be read."""

from collections.abc import Sequence

from posetra.errors import InputError, counted, listing
from posetra.readers.detect.column_names import is_named
from posetra.readers.detect.sample import flat_columns
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.transactions.basket_tables import ROW_LAYOUTS
from posetra.readers.transactions.item_cells import holds_lists, joined_columns
from posetra.readers.transactions.onehot import flag_columns
from posetra.readers.transactions.plan import Request
from posetra.remedies import Remedy, flag


def unclear_layout(
    table: TableStream, request: Request, free: list[str], offers: Sequence[Remedy]
) -> InputError:
    """``free`` are the columns without a role, and ``offers`` the readings as order lines."""
    names = table.columns
    first = [cell for name in flat_columns(table, names) for cell in table.cells(name)[:1]]
    heading = f"named {listing(names)}" if table.named else "without a header, so named 1, 2, …"
    joined = [
        Remedy(item=name, separator=request.separator or separator)
        for name, separator in joined_columns(table, free).items()
    ]
    listed = [Remedy(item=name) for name in free if holds_lists(table, name)]
    offers = [*joined, *listed, *(offers or _as_onehot(table, free))]
    is_plain = request.layout is None and not offers and table.named
    if request.layout is None and (not offers or joined or not table.named):
        kinds = ["categorical", "baskets"] if table.named else ["baskets", "categorical"]
        offers += [Remedy(layout=name) for name in kinds]
    return InputError(
        f"The layout of {table.name} is not clear. It has {counted(len(names), 'column')} "
        f"{heading}, and its first row is {listing(first)}. Order lines need {flag('id')} and one "
        f"{flag('item')}. With a basket in each row, {flag('layout')} is "
        + ", or ".join(f"{name} ({layout.summary})" for name, layout in ROW_LAYOUTS.items())
        + (". If its columns are answers or measurements, use `variables`." if is_plain else "."),
        *[Remedy("variables")] * (is_plain and _is_mostly_numeric(table, free)),
        *offers,
    )


def _is_mostly_numeric(table: TableStream, columns: list[str]) -> bool:
    flat = flat_columns(table, columns)
    return 2 * sum(values.is_numeric(table.sample[name]) for name in flat) > len(flat)


def _as_onehot(table: TableStream, free: list[str]) -> list[Remedy]:
    """The offer for a table of flags beside a few columns that describe each order."""
    flags = set(flag_columns(table, free))
    others = tuple(name for name in flat_columns(table, free) if name not in flags)
    of_orders = any(is_named(name, "order", "customer") for name in others)
    if not of_orders or len(flags) < max(len(others), 3):
        return []
    ids = tuple(name for name in others if is_named(name, "order"))[:1]
    options = {"id": ids, "keep": tuple(name for name in others if name not in ids)}
    return [Remedy(layout="onehot", **{name: cols for name, cols in options.items() if cols})]
