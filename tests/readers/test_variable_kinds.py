import numpy as np
import pandas as pd
import polars as pl
import pytest

import posetra
from helpers import tries

ROWS = 120
SCALE = ["low", "medium", "high"]


def kinds_of(table, **options):
    return {
        row["column"]: row for row in posetra.variables(table, **options)["variables"].to_pylist()
    }


def cycle(values):
    return [values[at % len(values)] for at in range(ROWS)]


def test_a_columns_kind_comes_from_its_type_and_values():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "row": rng.permutation(ROWS) + 1000,
            "name": [f"person {at}" for at in range(ROWS)],
            "household_id": np.arange(ROWS) // 2,
            "income": rng.choice(10**5, ROWS, replace=False),
            "answer": cycle([1, 2, 3, None, 6]),
            "colour": cycle(["red", "blue", "NA", "none"]),
            "dose": pd.Categorical(cycle(SCALE), SCALE, ordered=True),
            "ward": pd.Categorical(cycle([10, 9, 30])),
            "rooms": cycle(["1", "2", "3+"]),
            "smokes": cycle([True, False]),
            "study": "pilot",
            "remark": None,
        }
    )
    found = kinds_of(frame)
    assert " ".join(row["kind"] for row in found.values()) == (
        "id id id measurement ordered nominal ordered nominal nominal ordered constant empty"
    )
    assert found["dose"]["values"] == SCALE and found["ward"]["values"] == ["9", "10", "30"]
    assert found["answer"]["values"] == ["1", "2", "3", "6"] and found["answer"]["gaps"] == 24
    assert found["colour"]["values"] == ["blue", "none", "red"] and found["colour"]["gaps"] == 30
    assert "Left out 'study' as constant." in " ".join(posetra.variables(frame).notices)


def test_a_polars_enum_is_ordered():
    frame = pl.DataFrame(
        {"dose": pl.Series(cycle(SCALE), dtype=pl.Enum(SCALE)), "b": cycle([0, 1])}
    )
    assert kinds_of(frame)["dose"]["values"] == SCALE


def test_ordered_and_nominal_overrule():
    table = {"dose": cycle(SCALE), "age": cycle(["9 y", "10 y"]), "zip": cycle(range(20))}
    found = kinds_of(table, ordered="dose,age", nominal="zip")
    assert found["dose"]["values"] == SCALE and found["age"]["values"] == ["9 y", "10 y"]
    assert (found["zip"]["kind"], found["zip"]["levels"]) == ("nominal", 20)


def test_a_value_that_most_rows_share_leaves_parts_for_the_rest():
    amounts = np.concatenate([np.zeros(800), np.arange(1, 201)])
    found = kinds_of({"amount": amounts, "b": np.arange(1_000) % 2})
    assert found["amount"]["values"] == [
        "up to 0",
        "0 to 50",
        "50 to 100",
        "100 to 150",
        "over 150",
    ]


def test_the_rarest_of_many_categories_share_a_level():
    towns = [f"town {at}" for at in range(60) for _ in range(3 + at)]
    found = kinds_of({"town": towns, "b": np.arange(len(towns)) % 2})["town"]
    assert found["levels"] == 50 and found["values"][::49] == ["town 11", "(other)"]


def test_values_that_come_late_are_read_as_the_early_ones_are(request):
    table = {"late": [None] * 80 + ["x", "y"] * 20, "size": [1.0] * 60 + [*np.arange(60) / 7]}
    whole = kinds_of(table)
    request.getfixturevalue("small_batches")
    assert kinds_of(table) == whole and whole["late"]["values"] == ["x", "y"]


def test_a_word_among_measurements_is_refused_with_a_remedy_that_works(cli, write):
    write(
        "people.csv",
        "age,sex\n" + "".join(f"{at / 3},{at % 2}\n" for at in range(40)) + "refused,1\n",
    )
    refusal = cli("variables", "people.csv", code=2)
    assert "'refused' in data row 41" in refusal.stderr
    assert "1 measurement" in cli(*tries(refusal)[0]).stderr


@pytest.mark.parametrize(
    ("name", "link"),
    [("tables/penguins", ["species", "island"]), ("labelled/asthma", ["country", "casecontrol"])],
)
def test_public_tables_need_no_flags(data, name, link):
    columns = ["country", "gender", "age", "bmi", "casecontrol"] if "asthma" in name else None
    links = posetra.variables(data / f"{name}.csv", columns=columns)["links"].to_pylist()
    assert link in [row["columns"] for row in links if row["direct"]]
