"""What a result with the levels of a catalogue says of them."""

import pyarrow as pa

from posetra.errors import counted
from posetra.present import views
from posetra.present.cells import percent
from posetra.tables.levels import ITEM_LEVEL
from posetra.tables.result import ResultTables

KEY = (
    "A link stands at the widest level at which it holds, and then where it stands out. beneath "
    "counts the findings at finer levels under it."
)


def coverage(result: ResultTables) -> list[str]:
    """For each level, its findings and how much of the log it could test."""
    if "coverage" not in result:
        return []

    def sentence(row: views.Row) -> str:
        share = f"{percent(row['line_share'])} of the lines"
        if "value_share" in row:
            share += f" and {percent(row['value_share'])} of the value"
        return (
            f"{'Items' if row['level'] == ITEM_LEVEL else row['level']}: "
            f"{counted(row['significant'], 'finding')}. {row['tested']:,} of {row['nodes']:,} "
            f"could be tested, with {share}."
        )

    return list(map(sentence, result["coverage"].to_pylist()))


def thresholds(result: ResultTables) -> list[str]:
    """The counts from which the wider levels were searched."""
    if "coverage" not in result or result["coverage"].num_rows < 2:
        return []
    wider = result["coverage"][1:].to_pylist()
    counts = ", ".join(f"{row['min_count']:,} for {row['level']}" for row in wider)
    most = max(result.summary["max_size"] - 1, 2)
    return [
        f"At the wider levels, searched up to {most} groups, from a count of {counts}. The tests "
        "of all levels are corrected as one family."
    ]


def columns(table: pa.Table) -> list[views.Column]:
    """``level`` and ``beneath``, as far as the table has them."""
    both = [views.plain("level"), views.Column("beneath", "beneath", _beneath)]
    return [column for column in both if column.key in table.column_names]


def _beneath(row: views.Row) -> str:
    return "" if row["level"] == ITEM_LEVEL or row["beneath"] is None else f"{row['beneath']:,}"
