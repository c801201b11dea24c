"""The default design: what it holds fixed, and that nothing else is then found."""

import itertools
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import posetra
from helpers import assert_same, by_items
from posetra._datasets import generators
from posetra._datasets.shops import Shop
from posetra.itemsets.design.choice import choose_design
from posetra.itemsets.design.profile import LogProfile
from posetra.itemsets.interactions.serial import bartlett_factors
from posetra.present.registry import presenter_of

PLANTED = {(2, 3): 1.5, (4, 5): -2.0}
PASSERS_BY = Shop(trips=6_000, items=50, planted=PLANTED)
REGULARS = replace(PASSERS_BY, customers=300)
EVERYTHING = replace(REGULARS, one_offs=0.4, anonymous=True, days=140, places=3, away=0.3)


def read(shop, seed=0):
    return posetra.read_transactions(shop.lines(seed), id="order", item="item")


def pairs_of(log, **options):
    return posetra.interactions(log, **{"max_size": 2, "counts": "tiles"} | options)


def found_in(table):
    return {tuple(sorted(map(int, items))) for items in table["items"].to_pylist()}


def design_of(log, **options):
    return choose_design(LogProfile(log), adjust="auto", **options)


def words(result):
    return " ".join(presenter_of(result).findings())


@pytest.mark.parametrize(
    ("shop", "held", "said"),
    [
        (PASSERS_BY, "size", "Held fixed: basket sizes."),
        (replace(PASSERS_BY, size_sigma=0, top_rate=0.2, trips=20_000), "size", "basket sizes"),
        (REGULARS, "size habits", "customers' habits and basket sizes"),
        (replace(REGULARS, customers=12), "size habits", "about these customers"),
        (replace(REGULARS, one_offs=0.85, anonymous=True), "size habits", "among themselves"),
        (replace(REGULARS, customers=9, one_offs=0.5), "size habits", "among themselves"),
        (replace(REGULARS, one_offs=0.4, tastes=1), "size habits", "among themselves"),
        (replace(PASSERS_BY, days=70), "size time", "basket sizes and weeks"),
        (replace(PASSERS_BY, places=3), "size place", "differences by store"),
        (replace(REGULARS, places=3, away=0.6), "size habits place", "differences by store"),
        (EVERYTHING, "size habits time place", "and differences by store"),
    ],
)
def test_only_what_was_planted_is_found_without_flags(shop, held, said):
    result = pairs_of(read(shop))
    assert result.summary["held_fixed"] == held.split() and said in words(result)
    assert (2, 3) in found_in(result["interactions"]) <= set(PLANTED)
    assert result.summary["explained"] > 0


def test_false_findings_are_rare_when_everything_is_at_work():
    shop = replace(EVERYTHING, trips=3_000, customers=150, planted={})
    assert sum(pairs_of(read(shop, seed)).summary["significant"] > 0 for seed in range(6)) <= 1


def test_rows_threads_and_batches_change_neither_design_nor_result(request):
    lines = replace(EVERYTHING, trips=900, customers=130, items=12).lines(0)
    options = {"id": "order", "item": "item", "customer": "customer", "time": "date"}
    whole = pairs_of(posetra.read_transactions(lines, **options), all=True)
    assert whole.summary["customers_as"] == "units" and whole.summary["one_off_baskets"]
    request.getfixturevalue("small_batches")
    shuffled = lines.take(np.random.default_rng(0).permutation(lines.num_rows))
    log = posetra.read_transactions(shuffled, **options)
    assert_same(whole, pairs_of(log, all=True, threads=3))


def test_histories_are_their_definition():
    who = ["a", "a", "a", "a", "b", "c", None, None, "d"]
    shop, n = ["x", "x", "y", "x", "x", "y", "x", "x", "x"], [1, 1, 1, 1, 1, 9, 1, 2, 0]
    table = {"items": [["tea"]] * 9, "who": who, "shop": shop, "n": n}
    profile = LogProfile(posetra.read_transactions(table, keep="who,shop", weight="n"))
    assert profile.histories("who", "shop") == pytest.approx((2, 25 / 13, 4, 1), abs=1e-3)
    assert sorted(profile.regulars("who").to_pylist()) == ["a", "c"]


def test_an_anonymous_order_is_no_customer():
    lines = replace(REGULARS, one_offs=0.5, anonymous=True).lines(0)
    result = pairs_of(posetra.read_transactions(lines, id="order", item="item"))
    both = """
        SELECT any_value(customer) AS customer FROM lines WHERE item IN (2, 3)
        GROUP BY "order" HAVING count(*) = 2
    """
    owners = posetra.Result("", {"lines": lines}, {}, result.origin).sql(both)["customer"]
    assert by_items(result["interactions"])["2", "3"]["customers"] == len(
        owners.drop_null().unique()
    )
    assert result.summary["customers"] == len(lines["customer"].drop_null().unique())


@pytest.mark.parametrize(
    ("trips", "days", "changing", "period"),
    [
        (20_000, 140, None, "weeks"),
        (3_000, 364, None, "quarters"),
        (8_000, 364, 7, "weeks"),
        (8_000, 70, 1, "days"),
        (8_000, 14, None, None),
    ],
)
def test_the_period_is_long_where_it_is_thin_and_hides_nothing(trips, days, changing, period):
    rng = np.random.default_rng(0)
    day, rates = rng.integers(days, size=trips), rng.lognormal(-2.5, 0.7, (trips, 1)) * np.ones(30)
    if changing:
        rates[:, :2] *= np.where(rng.random(days) < 0.2, 6, 0.3)[day // changing, None]
    order, item = np.nonzero(generators.purchases(rates, rng))
    lines = {"order": order, "item": item, "date": (np.datetime64("2024-01-01") + day)[order]}
    design = design_of(posetra.read_transactions(pa.table(lines), id="order", item="item"))
    assert (design.period and design.period.name) == period


def cafe(seed, *, rhythm, customers=0, trips=8_000):
    """Items 0 to 4 sell more in the morning or at the weekend. Item 6 truly brings item 7."""
    rng = np.random.default_rng(seed)
    day, minute = rng.integers(180, size=trips), rng.integers(7 * 60, 19 * 60, size=trips)
    rates = rng.lognormal(-2.4, 0.5, (trips, 1)) * np.ones(30)
    rates[{"morning": minute < 600, "weekend": day % 7 > 4, None: day < 0}[rhythm], :5] *= 4
    held = generators.purchases(rates, rng)
    held[:, 7] |= held[:, 6] & (rng.random(trips) < 0.3)
    order, item = np.nonzero(held)
    times = np.datetime64("2024-01-01T00:00:00") + 60 * (1_440 * day + minute)
    lines = {"order": order, "item": item, "time": times[order]}
    if customers:
        lines["customer"] = rng.integers(customers, size=trips)[order]
    named = {"customer": "customer"} if customers else {}
    return posetra.read_transactions(pa.table(lines), id="order", item="item", **named)


@pytest.mark.parametrize(
    ("rhythm", "customers", "said"),
    [
        ("morning", 0, "and times of day."),
        ("morning", 400, "weeks and times of day."),
        ("weekend", 0, "basket sizes and days."),
        (None, 0, "basket sizes and four-week periods."),
    ],
)
def test_items_that_sell_at_the_same_times_are_not_linked(rhythm, customers, said):
    result = pairs_of(cafe(1, rhythm=rhythm, customers=customers))
    assert found_in(result["interactions"]) == {(6, 7)} and said in words(result)
    assert result.summary["times_of_day"] == (rhythm == "morning")


def test_the_ladder_gives_a_morning_pair_to_the_time():
    ladder = posetra.explain(cafe(0, rhythm="morning"), ["0", "1"])["ladder"].to_pydict()
    factors = dict(zip(ladder["step"], ladder["factor"], strict=True))
    assert factors["time"] > 1.1 and factors["link"] == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("burden", [0, 1.2])
def test_yes_or_no_columns_that_all_go_together_are_offered_a_size(burden):
    rng = np.random.default_rng(0)
    has = rng.logistic(size=(1_500, 14)) < rng.normal(-1.5, burden, (1_500, 1))
    columns = {f"s{at}": np.where(own, "yes", "no") for at, own in enumerate(has.T)}
    table = pa.table(columns | {"sex": rng.choice(["F", "M"], 1_500)})
    notices = posetra.interactions(table, max_size=2).notices
    assert any(notice.code == "shared_burden" for notice in notices) == bool(burden)
    as_items = posetra.read_transactions(table, layout="onehot", item=[*columns])
    assert not pairs_of(as_items)["interactions"].num_rows


def test_a_named_column_is_not_held_twice():
    lines = replace(REGULARS, days=140, trips=2_000).lines(0)
    week = (lines["date"].cast(pa.int32()).to_numpy() + 3) // 7
    log = posetra.read_transactions(
        lines.append_column("w", [week]), id="order", item="item", keep="w"
    )
    assert design_of(log, by=("w",)).held == ("size", "habits", "by")
    assert design_of(log, by=("customer", "date")).held == ("size", "by")


def test_tables_of_categories_and_independent_items_are_left_alone():
    independent = generators.as_baskets(generators.independent_items(3_000, np.full(30, 0.2)))
    for data in ("example:titanic", independent):
        default, plain = (posetra.interactions(data, adjust=how) for how in ("auto", "none"))
        assert default["interactions"].equals(plain["interactions"])
        assert default.summary["held_fixed"] == [] and not default["explained"].num_rows


def two_trees(rng, rows=20_000):
    onehot = np.zeros((rows, 24), dtype=bool)
    for item in range(24):
        parent = onehot[:, item // 12 * 12 + (item % 12 - 1) // 2]
        chance = np.where(parent, 0.55, 0.06) if item % 12 else 0.3
        onehot[:, item] = rng.random(rows) < chance
    return onehot


@pytest.mark.parametrize("adjust", ["auto", "size"])
def test_size_invents_no_link_among_few_items(adjust):
    result = pairs_of(generators.as_baskets(two_trees(np.random.default_rng(0))), adjust=adjust)
    found = found_in(result["interactions"])
    assert result.summary["adjust"] == "size" and all(a // 12 == b // 12 for a, b in found)
    assert {(i // 12 * 12 + (i % 12 - 1) // 2, i) for i in range(24) if i % 12} <= found


@pytest.mark.parametrize(
    ("groups", "rare_items", "rare_share"),
    [((5, 3, 2, 1, 1), 55, 0.0002), ((4, 2, 1), 200, 0.002), ((20, 15, 10, 5, 5, 5), 100, 0.1)],
)
def test_size_invents_no_link_between_unrelated_groups(groups, rare_items, rare_share):
    rng, group = np.random.default_rng(0), np.repeat(np.arange(len(groups)), groups)
    wanted = (rng.random((12_000, len(groups))) < 0.3)[:, group]
    common = rng.random(wanted.shape) < np.where(wanted, 0.75, 0.08)
    rare = rng.random((len(common), rare_items)) < rare_share
    onehot = np.column_stack([common, rare, np.ones(len(common), dtype=bool)])
    result = posetra.interactions(generators.as_baskets(onehot), max_size=2)
    found = {tuple(sorted(map(int, pair))) for pair in result["interactions"]["items"].to_pylist()}
    pairs = itertools.combinations(range(len(group)), 2)
    assert result.summary["held_fixed"] == ["size"]
    assert found == {(a, b) for a, b in pairs if group[a] == group[b]}


def test_the_profile_s_covariances_are_those_of_the_baskets():
    onehot = generators.independent_items(3_000, np.linspace(0.6, 0.1, 5), sigma=0.8)
    log = posetra.read_transactions(generators.as_baskets(onehot))
    wanted = np.cov(np.column_stack([onehot, onehot.sum(1)]).T, bias=True)
    assert LogProfile(log).covariance == pytest.approx(wanted)


def test_substitutes_among_few_items_are_found_although_big_baskets_hold_both():
    log = read(Shop(items=20, size_sigma=0.9, planted={(4, 5): -0.7}))
    assert found_in(pairs_of(log)["interactions"]) == {(4, 5)}


def test_one_common_cause_is_named_where_size_cannot_be_removed():
    onehot = generators.independent_items(5_000, np.full(6, 0.3), sigma=1.0)
    result = posetra.interactions(generators.as_baskets(onehot), max_size=2)
    assert result.summary["significant"] == 15 and "One common cause" in words(result)


@pytest.fixture(scope="module")
def everything():
    log = read(EVERYTHING)
    return log, pairs_of(log)


def test_explained_is_what_only_the_plain_test_finds(everything):
    log, result = everything
    plain = by_items(pairs_of(log, adjust="none")["interactions"])
    explained = by_items(result["explained"])
    assert set(explained) == set(plain) - set(by_items(result["interactions"]))
    assert f"{len(explained):,} further" in words(result)
    tested = by_items(pairs_of(log, all=True)["interactions"])
    for items, row in explained.items():
        wanted = plain[items]["count"], plain[items]["lift"], tested[items]["expected"]
        assert (row["count"], row["lift"], row["expected"]) == pytest.approx(wanted)
    narrowed = posetra.interactions(result, containing="2")["explained"]
    assert set(by_items(narrowed)) == {items for items in explained if "2" in items}


@pytest.mark.parametrize("rows", [0, 7, 10**6])
def test_the_first_explained_rows_are_those_of_the_whole_table(rows):
    result = posetra.interactions(read(replace(PASSERS_BY, items=14, size_sigma=1.0)))
    head, size = result.head("explained", rows), result.size("explained")
    assert head.equals(result["explained"].slice(0, rows))
    assert size == result["explained"].num_rows > 7


@pytest.mark.parametrize("items", [["2", "3"], ["0", "1", "2"]])
def test_a_ladder_multiplies_to_the_lift(everything, items):
    result = posetra.explain(everything[0], items, min_count=500)
    own, ladder = result["subsets"].to_pylist()[0], result["ladder"].to_pydict()
    parts = ["parts"] * (len(items) - 2)
    assert ladder["step"] == ["independence", *parts, "size", "habits", "time", "place", "link"]
    assert np.prod(ladder["factor"]) == pytest.approx(own["lift"])
    assert ladder["expected"][-2:] == pytest.approx([own["expected"], own["count"]])


def test_a_ladder_gives_each_cause_its_own_step():
    rng = np.random.default_rng(0)
    week, rates = rng.integers(10, size=20_000), rng.lognormal(-3, 0.6, (20_000, 1)) * np.ones(60)
    rates[:, :2] *= np.where(week < 5, 2.0, 0.0)[:, None]
    order, item = np.nonzero(generators.purchases(rates, rng))
    log = posetra.read_transactions({"order": order, "item": item, "week": week[order]})
    run = pairs_of(log)
    for result in (
        posetra.explain(log, ["0", "1"], max_size=2),
        posetra.explain(run, ["0", "1"], log=log),
    ):
        factors = dict(
            zip(*result["ladder"].select(["step", "factor"]).to_pydict().values(), strict=True)
        )
        assert [factors[step] for step in ("time", "link")] == pytest.approx([2, 1], rel=0.12)


def test_a_run_keeps_the_ladders_of_its_findings(everything):
    log, run = everything
    kept, afresh = (posetra.explain(run, ["2", "3"], log=own)["ladder"] for own in (None, log))
    assert kept["step"].equals(afresh["step"])
    assert kept["factor"].to_pylist() == pytest.approx(afresh["factor"].to_pylist())


def recording(rng, moments=8_000, cells=12):
    """Each cell is on or off for about 25 moments at a time. Only cells 0 and 1 are linked."""
    spell = np.cumsum(rng.random((moments, cells)) < 0.04, axis=0)
    spell[:, 1] = spell[:, 0]
    states = rng.random((moments, cells)) < 0.3
    states[::2, 1] = states[::2, 0]
    return np.take_along_axis(states, spell, axis=0)


def test_bartletts_factor_is_the_sum_over_all_lags():
    onehot = recording(np.random.default_rng(0), 301, 3)
    log = posetra.read_transactions(generators.as_baskets(onehot))
    centred = (onehot - onehot.mean(0)) / onehot.std(0)
    rho = np.array([(centred * np.roll(centred, lag, 0)).mean(0) for lag in range(301)])
    ids = np.array([log.find_item(name) for name in "012"])
    assert bartlett_factors(log, ids) == pytest.approx(rho.T @ rho, rel=0.01)


def test_serial_rows_are_fewer_witnesses():
    logs = [generators.as_baskets(recording(np.random.default_rng(seed))) for seed in range(10)]
    found = [found_in(pairs_of(log, serial=True)["interactions"]) for log in logs]
    assert all((0, 1) in own for own in found) and sum(len(own) > 1 for own in found) <= 1
    unheeded = pairs_of(logs[0])
    assert unheeded.summary["significant"] > 10
    assert [notice.code for notice in unheeded.notices] == ["rows_look_serial"]
    with pytest.raises(posetra.PosetraError, match="needs the rows in their order"):
        posetra.interactions(replace(read(PASSERS_BY), in_row_order=False), serial=True)


def test_adjust_none_reads_no_spare_column(cli):
    pq.write_table(replace(EVERYTHING, trips=1_000).lines(0), "lines.parquet")
    flags = "interactions", "lines.parquet", "--id", "order", "--item", "item", "--max-size", 2
    assert "customer" not in cli(*flags, "--adjust", "none").output
    assert "customers' habits" in cli(*flags).output
