"""The former names of ``readers.source``."""

from typing import Any

from posetra import user_sql
from posetra.readers.scan.paths import paths_of
from posetra.readers.source import Source, SourceOptions, is_spark, open_source


class Query(user_sql.Query):
    def connect(self) -> Any:
        return self._connect()


TextOptions = SourceOptions
__all__ = ["Query", "Source", "TextOptions", "is_spark", "open_source", "paths_of"]
