"""The former name of ``RawRows``."""

from posetra.readers.scan.raw_rows import RawRows

Grid = RawRows
