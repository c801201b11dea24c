"""From the values of a time column to days: dates, timestamps, and numbered weeks or days."""

import datetime
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.numerics.arrays import Floats
from posetra.tables.columns import to_numpy, whole

WEEK_WORDS = "week|wk|woche|kw|kalenderwoche|semaine|semana|settimana|vecka|uge|uke|tydzien"
MONTH_WORDS = "month|monat|mois|mes|mese|maand|manad|miesiac"
_STEPS = {WEEK_WORDS: 7.0, MONTH_WORDS: 365.25 / 12, "year|season|jahr|annee|anno|ano": 365.25}
"""The days between two numbers of a column that is named so. By default, numbers are days."""

_MONTHS = (
    "jan|ene|gen",
    "f[eé][bv]",
    "m[aä]r|mrz|mrt",
    "a[pvb]r",
    "ma[yig]|mei",
    "jun|juin|giu",
    "jul|juil|lug",
    "aug|ago|ao[uû]",
    "se[pt]",
    "o[ckut]t",
    "nov",
    "d[eéi][cz]",
)
_NUMBER = r"^-?\d+(\.\d+)?$"
_CLOCK = (
    r"(?i)^(?P<date>.*?)(?:[ T,]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r" ?(?P<half>[ap])?\.?m?\.?(?P<rest>[-+ :\dA-Z]*))?$"
)
_EPOCH = datetime.date(1970, 1, 1)
_SERIAL_OF_EPOCH = 25_569
_SECONDS = 86_400


@dataclass(frozen=True)
class Calendar:
    """How one column writes its times. It is decided once, so that all batches are read alike."""

    form: Literal["written", "packed", "serial", "counted"] = "written"
    """``written`` as 1 Mar 2025, ``packed`` as 20250301, a spreadsheet's ``serial`` such as 45717,
    or ``counted`` in steps."""
    step: float = 1.0
    """The days from one number to the next: 7 for weeks, and 1/86400 for Unix seconds."""
    day_first: bool = False
    """Whether 01/03/2025 is in March."""

    @classmethod
    def of(cls, name: str, values: pa.Array | pa.ChunkedArray) -> Self:
        """The reading that fits these values of the column ``name`` best.

        Where 01/03/2025 could be either, it is the one under which the dates lie closer together.
        """
        distinct = pc.unique(_texts(values)).drop_null()
        numbers = _numbers(distinct)
        numbers = numbers[~np.isnan(numbers)]
        if 2 * len(numbers) > len(distinct):
            return cls._of_numbers(name, float(np.median(numbers)))

        def misfit(calendar: Self) -> tuple[int, float]:
            days = calendar.days(distinct)
            known = days[~np.isnan(days)]
            return -len(known), float(np.ptp(known)) if len(known) else 0.0

        return min(cls(), cls(day_first=True), key=misfit)

    @classmethod
    def _of_numbers(cls, name: str, typical: float) -> Self:
        words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
        named = (days for unit, days in _STEPS.items() for w in words if re.fullmatch(unit, w))
        step = next(named, 1.0)
        if 19_000_101 <= typical <= 21_001_231 or (190_001 <= typical <= 210_053 and step > 1):
            return cls("packed", step)
        if 30_000 <= typical <= 60_000 and step == 1:
            return cls("serial")
        for per_second in (1e9, 1e6, 1e3, 1):
            if typical >= 1e8 * per_second:
                return cls("counted", 1 / (_SECONDS * per_second))
        return cls("counted", step)

    @property
    def dated(self) -> bool:
        """Whether day 0 is 1 January 1970. Numbered weeks and days have no known start."""
        return self.form != "counted" or self.step < 1

    def days(self, values: pa.Array | pa.ChunkedArray) -> Floats:
        """Each value in days, with the time of day as a fraction. NaN where it is no time."""
        texts = _texts(values)
        if self.form == "counted":
            return _numbers(texts) * self.step
        if self.form == "serial":
            return _numbers(texts) - _SERIAL_OF_EPOCH
        if self.form == "written":
            with suppress(pa.ArrowInvalid):  # Arrow reads ISO's form itself, many times faster.
                nanoseconds = texts.cast(pa.timestamp("ns")).cast(pa.int64())
                return to_numpy(nanoseconds) // 1e9 / _SECONDS
        coded = pc.dictionary_encode(texts, null_encoding="encode")
        parts = pc.extract_regex(coded.dictionary.fill_null(""), _CLOCK)
        dates = pc.dictionary_encode(parts.field("date"), null_encoding="encode")
        midnights = np.array([self._day(date or "") for date in dates.dictionary.to_pylist()])
        days: Floats = midnights[to_numpy(dates.indices)] + _time_of_day(parts)
        return days[to_numpy(coded.indices)]

    def _day(self, text: str) -> float:
        try:
            return float((self._date(text) - _EPOCH).days)
        except (ValueError, OverflowError):
            return np.nan

    def _date(self, text: str) -> datetime.date:
        """Raises ``ValueError`` for text that is no date."""
        if self.form == "packed":
            middle = "W" if self.step == 7 and len(text) == 6 else ""
            written = f"{text[:4]}-{middle}{text[4:6]}-{text[6:]}".rstrip("-")
            return replace(self, form="written")._date(written)
        if week := re.fullmatch(r"(\d{4})[- ]?W(\d\d?)", text):
            return datetime.date.fromisocalendar(int(week[1]), int(week[2]), 1)
        digits = re.findall(r"\d+", text)
        numbers, month = list(map(int, digits)), _month_named(text)
        if month is None and re.search(r"[A-Za-z]", text):
            raise ValueError(text)
        year_first = bool(digits) and len(digits[0]) == 4
        if sorted(map(len, digits)) in ([[4]] if month else [[1, 4], [2, 4]]):
            # A whole month, as in 2025-03 or March 2025, stands for its first day.
            return _calendar_date(max(numbers), month or min(numbers), 1)
        if month:
            day, year = reversed(numbers) if year_first else numbers
        elif year_first:
            year, month, day = numbers
        elif self.day_first:
            day, month, year = numbers
        else:
            month, day, year = numbers
        return _calendar_date(year, month, day)


def is_iso(text: str) -> bool:
    """Whether a time starts as 2025-03-01 does, which can be read in only one way."""
    return bool(re.match(r"\d{4}-\d\d-\d\d", text))


def _calendar_date(year: int, month: int, day: int) -> datetime.date:
    if year < 100:
        year += 2000 if year < 69 else 1900
    if not 1500 <= year <= 2200:
        raise ValueError(year)
    return datetime.date(year, month, day)


def _month_named(text: str) -> int | None:
    """The month that a text names. The last name counts, as a weekday may stand before it."""
    for word in reversed(re.findall(r"[^\W\d_]{3,}", text.lower())):
        for month, start in enumerate(_MONTHS, 1):
            if re.match(start, word):
                return month
    return None


def _time_of_day(parts: pa.StructArray) -> Floats:
    hour, minute, second = (
        np.nan_to_num(_numbers(parts.field(name))) for name in ("hour", "minute", "second")
    )
    half = to_numpy(pc.utf8_lower(parts.field("half")))
    hour = np.select([half == "a", half == "p"], [hour % 12, hour % 12 + 12], hour)
    fraction: Floats = (3600 * hour + 60 * minute + second) / _SECONDS
    return fraction


def _texts(values: pa.Array | pa.ChunkedArray) -> pa.StringArray:
    return whole(values).cast(pa.string())


def _numbers(texts: pa.StringArray) -> Floats:
    numeric = pc.match_substring_regex(texts, _NUMBER)
    return to_numpy(pc.if_else(numeric, texts, None).cast(pa.float64()))
