"""The spare columns that a board may need: those that tie rows together, and the time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, excerpt, listing
from posetra.numerics.arrays import Floats
from posetra.readers.rankings.instances import Instances
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import SAMPLE_ROWS, TableStream, memory_table
from posetra.remedies import Remedy, flag
from posetra.tables.columns import to_numpy
from posetra.tables.context import Context, coded, is_named_as_unit
from posetra.tables.names import match_columns, words_of
from posetra.tables.profile import Profile
from posetra.tables.rankings import Rankings
from posetra.tables.times import Calendar

_MOST_LOOKED_AT = 60
"""Columns of a wide table, besides those that are named as units."""
_LONGEST_KEY = 200
"""Bytes in a cell, on average. Longer text is an answer or a comment."""
_LONGEST_ID = 50
"""The same, for a column in which the sample shows no value twice."""
_MOSTLY_DISTINCT = 0.95
"""With a larger share of different values, such a column repeats only by chance, as times do."""
_NAMED_AS_TIME = {"date", "datetime", "timestamp", "tstamp", "day", "week", "year", "season"}


@dataclass(frozen=True)
class SpareColumns:
    """The columns to read for the context, as a sample shows them."""

    repeating: tuple[str, ...]
    unsure: tuple[str, ...]
    """Ids that may repeat beyond the sample, as prompts do in a file that is sorted by model."""
    time: str | None
    time_is_given: bool

    @classmethod
    def of(cls, stream: TableStream, taken: Sequence[str], time: Sequence[str]) -> Self:
        """Look among the columns that are not ``taken``. ``time`` is the user's, if it has one."""
        flat = [n for n in stream.others(taken) if not pa.types.is_nested(stream.sample[n].type)]
        names = [n for at, n in enumerate(flat) if at < _MOST_LOOKED_AT or is_named_as_unit(n)]
        sample = pa.table({name: values.texts(stream.sample[name]) for name in names})
        profile = Profile(sample)

        def may_be_key(name: str, longest: int) -> bool:
            return sample[name].nbytes < longest * len(sample) and profile.kind(name) != "decimal"

        repeating, unsure = [], []
        for name in names:
            if is_named_as_unit(name) or (profile.repeats(name) and may_be_key(name, _LONGEST_KEY)):
                repeating.append(name)
            elif len(sample) >= SAMPLE_ROWS and may_be_key(name, _LONGEST_ID):
                unsure.append(name)
        dates = (name for name in names if profile.kind(name) == "date")
        numbered = (
            name
            for name in names
            if _NAMED_AS_TIME & set(words_of(name)[-1:]) and values.is_numeric(sample[name])
        )
        found = next(iter([*time, *dates, *numbered]), None)
        return cls(tuple(repeating), tuple(unsure), found, bool(time))

    @property
    def names(self) -> list[str]:
        """All of them."""
        return [*self.repeating, *self.unsure, *([self.time] if self.time else [])]

    def repeating_in(self, table: pa.Table) -> list[str]:
        """The columns whose values repeat, now that the whole table is read."""

        def repeats(texts: pa.Array) -> bool:
            distinct: int = pc.count_distinct(texts).as_py()
            return bool(distinct < _MOSTLY_DISTINCT * (len(texts) - texts.null_count))

        return [*self.repeating, *(n for n in self.unsure if repeats(values.texts(table[n])))]

    def context(self, instances: Instances, groups: Sequence[str]) -> Context:
        """Those that keep one value within each ranking, and the ``groups``."""
        own = instances.tables[0]

        def constant(name: str) -> bool:
            return own.change(values.texts(own.table[name])) is None

        names = dict.fromkeys([*groups, *filter(constant, self.repeating_in(own.table))])
        codes = {name: coded(instances.texts([name])) for name in names}
        context = Context(codes, tuple(groups))
        if self.time is None or not (self.time_is_given or constant(self.time)):
            return context
        days = _days(self.time, instances.texts([self.time]), strict=self.time_is_given)
        return replace(context, time=self.time, days=days)


def with_context(rankings: Rankings, groups: Sequence[str], time: str | None) -> Rankings:
    """Rankings that were read earlier, with ``groups`` and a ``time`` from the columns kept."""
    context, features = rankings.context, rankings.features
    codes = dict(context.codes)
    if not codes and features.num_columns:
        # Rankings that were built by hand, or stored without a context, have only their features.
        spare = SpareColumns.of(memory_table("features", features), [], [])
        codes = {name: coded(values.texts(features[name])) for name in spare.repeating_in(features)}
        time = time or spare.time
    if rankings.groups is not None and groups:
        raise InputError(
            f"These rankings were read with their groups. Leave out {flag('groups')}.",
            Remedy(groups=None),
        )
    named = context.groups
    if rankings.groups is not None and not named:
        named, codes["group"] = ("group",), coded(values.texts(rankings.groups))
    if groups:
        named = tuple(_find(groups, [*dict.fromkeys([*features.column_names, *codes])], "groups"))
        codes |= {name: coded(values.texts(features[name])) for name in named if name not in codes}
        rankings = replace(rankings, groups=values.joined([pa.array(codes[n]) for n in named]))
    context = replace(context, codes=codes, groups=named)
    if time is not None:
        kept = [context.time] if context.time else []
        name = _find([time], [*kept, *features.column_names], "time")[0]
        if name != context.time:
            days = _days(name, values.texts(features[name]), strict=True)
            context = replace(context, time=name, days=days)
    return replace(rankings, context=context)


def _find(wanted: Sequence[str], known: list[str], option: str) -> list[str]:
    def missing(name: str) -> InputError:
        return InputError(
            f"These rankings kept no column {excerpt(name)} for {flag(option)}. They have "
            f"{listing(known) or 'none'}. Read their source again with {flag(option)}."
        )

    return match_columns(wanted, known, missing, positions=False)


def _days(name: str, texts: pa.Array, *, strict: bool) -> Floats:
    """A column of times in days. Unless ``strict``, a cell that is no time counts as empty."""
    days = Calendar.of(name, texts).days(texts)
    unreadable = np.isnan(days) & to_numpy(pc.is_valid(texts))
    if strict and unreadable.any():
        raise InputError(
            f"Column {excerpt(name)} has {excerpt(texts[int(unreadable.argmax())])}, which is no "
            f"date and no number. Correct it, or give {flag('time')} another column."
        )
    return days
