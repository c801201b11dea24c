"""Order lines as shops' programs export them: spare columns, totals, and ids that come again."""

import json
from collections import Counter

import pytest
from order_files import BASKETS, GOODS, LINES, baskets, lines, some, text

import posetra
from helpers import bag, baskets_of, notes, tries
from posetra import PosetraError, read_transactions
from posetra._datasets import made_up
from posetra.readers.detect import sample
from posetra.readers.detect.item_forms import quantity_mark

PLAIN = lines("order,item,qty", lambda o, _, i: [o, i, 1])
ON_FIRST_LINES = lines("order,item,qty", lambda o, p, i: ["" if p else o, i, 1])
SUBTOTALS = "order,item,qty\n" + "".join(
    text([*([o, item, 1] for item in basket), [f"{o} Total", "", len(basket)]])
    for o, basket in enumerate(BASKETS)
)
FILES = {
    "a total": PLAIN + "Total,,99\n",
    "a total with a count": PLAIN + "Summe:,9,99\n",
    "a total below carried ids": ON_FIRST_LINES + ",Grand Total,99\n",
    "subtotals": SUBTOTALS + "Grand Total,,99\n",
    "a total of flags": baskets(
        ",".join(["order", *GOODS]), lambda o, b: [f"o{o}", *(int(g in b) for g in GOODS)]
    )
    + text([["TOTAL", *[12] * 9]]),
    "ditto marks": lines("order,item", lambda o, p, i: ['"' if p else o, i]),
    "other ditto marks": lines("a,b", lambda o, p, i: ["〃" if p else f"R{o}", i]),
    "pieces": lines("order,item", lambda o, p, i: [o, f"{some(o, p)} pcs {i}"]),
    "remarks beyond the padding": baskets("", lambda _, b: [*b, *[""] * (5 - len(b)), "checked"]),
    "an id for each line": lines(
        "order_item_id,order_id,product_id", lambda o, p, i: [9 * o + p + 500, o, i]
    ),
    "the stock": lines(
        "order,dish,Stock Qty,Qty Returned", lambda o, p, i: [o, i, (o + p) % 3, int(o == 7)]
    ),
    "units before the quantity": lines("order,item,Units,Quantity", lambda o, p, i: [o, i, p, 1]),
    "units before a longer name": lines("order,item,Pcs,Qty Billed", lambda o, p, i: [o, i, p, 1]),
    "quantities that were not sold": lines(
        "order,item,Warehouse Qty,Quantity Discount", lambda o, p, i: [o, i, o, 5 * (o != 3)]
    ),
    "ditto words": lines("order,item", lambda o, p, i: ["ditto" if p else o, i]),
    "a few ditto marks": lines("order,item", lambda o, p, i: ['"' if p and o % 5 == 0 else o, i]),
    "an id that is a quote mark": lines("order,item", lambda o, _, i: ['"' if o == 7 else o, i]),
    "a code for all without one": lines(
        "order,item_code,item_name", lambda o, _, i: [o, max(GOODS.index(i) - 1, 0) * 1111, i]
    ),
    "no code for some": lines("order,sku,was", lambda o, _, i: [o, f"K{ord(i[0])}" * (i < "G"), i]),
    "a date and a clock": lines(
        "date,time,item",
        lambda o, _, i: [f"2025-03-{o // 4 + 1:02}", f"10:{o if o < 47 else 0:02}", i],
    ),
    "each shop's own numbers": lines(
        "receipt,date,store,item",
        lambda o, _, i: [
            o // 2 + 1 if o < 4 else o // 2 + 1 + 5 * (o % 2),
            f"2025-03-{o // 4 + 1:02}",
            "NS"[o % 2],
            i,
        ],
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_the_baskets_are_those_of_the_clean_file(write, small_batches, name):
    log = read_transactions(write("a.csv", FILES[name]))
    assert baskets_of(log.with_attributes([])) == bag(BASKETS)
    assert "read as data" not in notes(log)


@pytest.mark.parametrize("name", ["Ditto", "Total"])
def test_a_product_keeps_a_name_that_reports_use(write, name):
    renamed = [[name if item == BASKETS[-1][-1] else item for item in own] for own in BASKETS]
    rows = [["" if p else o, i] for o, basket in enumerate(renamed) for p, i in enumerate(basket)]
    log = read_transactions(write("a.csv", "order,item\n" + text([*rows, [99, "A"], ["", name]])))
    assert baskets_of(log) == bag([*renamed, ["A", name]])


def test_an_order_may_be_called_total(write):
    log = read_transactions(write("a.csv", PLAIN + "Total,A,1\nTotal,B,1\n"))
    assert baskets_of(log) == bag([*BASKETS, ["A", "B"]])


def test_inches_are_no_ditto_marks_and_a_way_of_contact_is_no_customer(write):
    def row(o, p, i):
        return [o, i, '"' if p == 2 else "cm", ["phone", "mail", "web"][o % 3]]

    log = read_transactions(write("a.csv", lines("order,item,unit,contact", row)))
    assert not log.origin.notices and not log.attributes


def test_lines_without_an_item_get_a_note(write, small_batches):
    log = read_transactions(write("a.csv", PLAIN + "0,,1\n99, ,1\n99,,-1\n"))
    assert baskets_of(log) == bag([*BASKETS, []]) and "no item in 2 lines" in notes(log)


def test_a_product_may_be_called_total(write):
    log = read_transactions(write("a.csv", PLAIN + "99,Total,1\n"))
    assert baskets_of(log) == bag([*BASKETS, ["Total"]])


def test_sizes_and_packs_are_no_quantities(write):
    assert quantity_mark(["Frame 4 x 6", "Frame 4 x 8", "Glue"]) is None
    packs = lines("order,item,qty", lambda o, p, i: [o, i + " x 6" * (o % 2), some(o, p)])
    assert "Gin x 6" in read_transactions(write("a.csv", packs)).items["name"].to_pylist()


def test_the_likeliest_of_several_spare_columns(write):
    def row(o, p, i):
        day = f"2025-03-{o // 2 + 1:02}"
        return [o, i, day * (o % 5 > 0), day, o % 3 + 10, "ABCDEFGHIJKL"[o % 12], some(o, p)]

    header = "order,item,Paid at,Created at,User ID,Customer,Quantity (- Refund)"
    found = read_transactions(write("a.csv", lines(header, row))).roles
    assert found.columns("time", "customer", "quantity") == (
        "Created at",
        "Customer",
        "Quantity (- Refund)",
    )


def test_packed_dates_need_no_name(write):
    content = lines("order,item,ERDAT", lambda o, _, i: [o, i, f"20250{o // 9 + 1}1{o % 9}"])
    assert read_transactions(write("a.csv", content)).time == "ERDAT"


def test_ids_that_start_again_beyond_the_sample(write, monkeypatch):
    monkeypatch.setattr(sample, "HEAD_ROWS", 40)
    rows = lines("order,item,date", lambda o, _, i: [o % 30, i, f"2025-03-{o // 2 + 1:02}"])
    with pytest.raises(PosetraError, match="18 values of 'order' come again") as refusal:
        read_transactions(path := write("a.csv", rows))
    log = read_transactions(path, **refusal.value.remedies[0].options)
    assert baskets_of(log.with_attributes([])) == bag(BASKETS)
    assert "come again" in notes(read_transactions(path, id="order", item="item"))


@pytest.mark.parametrize("column", ["qty", "has"])
def test_a_row_for_every_item_of_every_order(cli, write, column):
    rows = ([o, good, int(good in basket)] for o, basket in enumerate(BASKETS) for good in GOODS)
    path = write("a.csv", text([["order", "item", column], *rows]))
    words = ["interactions", path, "--all", "--max-size", 2, "--min-count", 1, "--format", "json"]
    run = cli(*words) if column == "qty" else cli(*tries(cli(*words, code=2))[0])
    orders = Counter(o for o, _, item in LINES if item in ("Gin", "Ham"))
    counts = {frozenset(row["items"]): row["count"] for row in json.loads(run.stdout)}
    assert counts[frozenset({"Gin", "Ham"})] == list(orders.values()).count(2)


def test_measurements_are_no_order_lines(cli, write):
    path = write("trials.csv", made_up.as_csv("trials.csv").decode())
    assert "label" in posetra.inspect(path)["columns"]["role"].to_pylist()
    cli(*tries(cli("interactions", path, code=2))[0])
