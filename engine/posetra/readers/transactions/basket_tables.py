"""The registry of the layouts with one basket in each row of a table, and their one reader."""

from posetra.readers.scan.table_stream import TableStream
from posetra.readers.transactions.categorical import Categorical
from posetra.readers.transactions.collector import Collector
from posetra.readers.transactions.item_cells import ItemCells
from posetra.readers.transactions.onehot import OneHot
from posetra.readers.transactions.plan import Plan
from posetra.readers.transactions.row_layout import Batch, RowLayout, numbered_batches
from posetra.runtime import parallel

ROW_LAYOUTS: dict[str, RowLayout] = {
    "onehot": OneHot(),
    "baskets": ItemCells(),
    "categorical": Categorical(),
}
"""By the name that ``--layout`` takes. Detection takes the first that fits."""


def read_rows(source: TableStream, plan: Plan, collector: Collector) -> None:
    """Collect one basket from each row."""
    numbered = numbered_batches(source, plan.columns(with_id=False))
    batches = (Batch(table, first_row, source, plan, collector) for table, first_row in numbered)
    for baskets in parallel(lambda batch: batch.baskets(ROW_LAYOUTS[plan.layout]), batches):
        collector.add(baskets)
