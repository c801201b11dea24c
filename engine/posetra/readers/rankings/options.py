"""The options that say how to take the columns of rankings."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from posetra.errors import InputError, check_choice, check_range
from posetra.remedies import flag
from posetra.tables.names import Columns


@dataclass(frozen=True)
class Options:
    """The options of ``read_rankings`` that name neither the rankings' columns nor the source."""

    id: Columns = None
    features: Columns = None
    feature_file: object = None
    nominal: Columns = None
    weight: Columns = None
    groups: Columns = None
    covariates: Columns = None
    time: Columns = None
    separator: str | None = None
    unranked: str = "unknown"
    lower_is_better: bool = False
    tie_tolerance: float = 0.0
    cutoff: float | None = None

    def check(self, columns: Mapping[str, list[str]]) -> None:
        """Refuse values out of range, and options that the layout with these columns lacks."""
        check_choice("unranked", self.unranked, ("unknown", "last"))
        check_range("tie_tolerance", self.tie_tolerance, 0, math.inf, ends="[)")
        check_range("cutoff", self.cutoff, 0, math.inf, ends="()")
        if (self.lower_is_better or self.tie_tolerance) and not columns.keys() & {
            "score",
            "scores",
        }:
            raise InputError(
                f"{flag('lower_is_better', True)} and {flag('tie_tolerance')} describe a "
                f"{flag('score')} or {flag('scores')}. Leave them out."
            )
        if self.cutoff is not None and not (self.lower_is_better and "score" in columns):
            raise InputError(
                f"{flag('cutoff')} limits a time. Give it with {flag('score')} and "
                f"{flag('lower_is_better', True)}."
            )
        if self.separator is not None and not (self.separator and "ranking" in columns):
            raise InputError(
                f"{flag('separator')} is the text between the labels of a {flag('ranking')} cell."
            )
        if self.feature_file is not None and self.id is None:
            raise InputError(
                f"{flag('feature_file')} needs {flag('id')}: the columns that both tables have."
            )
