"""A time column's values as days."""

import datetime
import random

import numpy as np
import pyarrow as pa
import pytest

from posetra.tables.times import Calendar

EPOCH = datetime.datetime(1970, 1, 1)


def read(name, cells):
    texts = pa.array(cells, pa.string())
    return Calendar.of(name, texts).days(texts)


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y-%m-%d %H:%M:%S.000000000",
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y-%m-%d %H:%M:%S +0100",
        "%Y/%m/%d",
        "%m/%d/%Y %H:%M",
        "%d/%m/%Y %I:%M %p",
        "%d.%m.%y",
        "%d-%b-%Y",
        "%a, %B %d, %Y",
        "%Y%m%d",
    ],
)
def test_dates_are_read_as_strptime_reads_them(form):
    rng, start = random.Random(0), datetime.datetime(2023, 11, 1)
    cells = [(start + datetime.timedelta(200 * rng.random())).strftime(form) for _ in range(60)]
    literal = [(datetime.datetime.strptime(c, form) - EPOCH).total_seconds() / 86400 for c in cells]
    np.testing.assert_allclose(read("when", [*cells, None, "soon"]), [*literal, np.nan, np.nan])
    np.testing.assert_allclose(read("when", cells), literal)


def test_day_and_month_that_could_be_swapped_are_read_as_close_together():
    assert np.diff(read("d", ["01/03/2025", "02/03/2025"])).tolist() == [1]
    assert np.diff(read("d", ["03/01/2025", "03/02/2025"])).tolist() == [1]


@pytest.mark.parametrize(
    ("name", "cells", "apart", "dated"),
    [
        ("WEEK_NO", ["1", "3"], 14, False),
        ("day", ["1", "3"], 2, False),
        ("week", ["2025-W01", "2025-W03"], 14, True),
        ("week", ["202501", "202503"], 14, True),
        ("month", ["2025-01", "2025-02"], 31, True),
        ("date", ["45717", "45719.5"], 2.5, True),
        ("ts", ["1700000000", "1700172800"], 2, True),
        ("ts", ["1700000000000", "1700172800000"], 2, True),
    ],
)
def test_numbered_times(name, cells, apart, dated):
    assert np.diff(read(name, cells)) == pytest.approx([apart])
    assert Calendar.of(name, pa.array(cells)).dated == dated
