"""The former names of ``readers.source``."""

from posetra.readers.source import Query, Source, SourceOptions, is_spark, open_source, paths_of

TextOptions = SourceOptions
__all__ = ["Query", "Source", "TextOptions", "is_spark", "open_source", "paths_of"]
