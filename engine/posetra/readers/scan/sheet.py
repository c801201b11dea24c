"""The former names of ``table_stream``."""

from posetra.readers.scan.table_stream import SAMPLE_ROWS, Columns, TableStream, memory_table

Sheet = TableStream
table_sheet = memory_table
__all__ = ["SAMPLE_ROWS", "Columns", "Sheet", "table_sheet"]
