"""Orders and baskets as people really have them: the right baskets, at once or by the first Try."""

import itertools
import json
import random
import re
import shlex
from collections import Counter
from pathlib import Path

import pytest
from order_files import BASKETS, GOODS, KINDS, text

from helpers import bag, baskets_of, notes, tries
from posetra import PosetraError, read_transactions

ORDERS = Path(__file__).parent / "orders"
EVERY_PAIR = "--all --max-size 2 --min-count 1 --format json"


def pair_counts(cli, path, flags):
    """Each pair's count, what the user was told, and whether a Try line was needed."""
    words = shlex.split(flags)
    keywords = {flag[2:]: value for flag, value in zip(words[::2], words[1::2], strict=True)}
    try:
        log = read_transactions(path, **keywords)
    except PosetraError:
        refusal = cli("interactions", path, *words, *EVERY_PAIR.split(), code=2)
        run = cli(*tries(refusal)[0])
        counts = {frozenset(row["items"]): row["count"] for row in json.loads(run.stdout)}
        return counts, " ".join(run.stderr.split()), True
    counts = Counter()
    for basket, times in baskets_of(log.with_attributes([])).items():
        counts.update(dict.fromkeys(map(frozenset, itertools.combinations(basket, 2)), times))
    return counts, f"{log.origin.description} {notes(log)}", False


@pytest.mark.parametrize(
    ("name", "flags", "stops", "said"),
    [
        ("short_rows.csv", "", False, "empty"),
        ("short_rows.csv", "--id order --item product", False, "empty"),
        ("options.tsv", "", False, "id 'order_id', item 'item_name'"),
        ("daily_receipts.csv", "", False, "id 'date', 'receipt'"),
        ("daily_receipts.csv", "--id receipt --item product", True, "id 'date', 'receipt'"),
        ("rounded_ids.csv", "", True, "id 'placed_at'"),
        ("rounded_ids.csv", "--id order_id --item product", True, "id 'placed_at'"),
        ("times_prefix.csv", "--item products --separator ,", False, "quantit"),
        ("json_cell.csv", "", False, "'name'"),
        ("json_cell.csv", "--item line_items", False, "'name'"),
        ("nested.csv", "", False, ""),
        ("nested.csv", "--item items", False, ""),
        ("items_in_rows.csv", "", True, "transposed"),
        ("items_in_rows.csv", "--layout onehot --id product", True, "transposed"),
        ("sample_first.csv", "", False, "first cell"),
        ("table.md", "--id order --item product", False, ""),
        ("first_line_id.csv", "", False, "down"),
        ("first_line_id.csv", "--id order --item product", False, "down"),
        ("line_number.csv", "", False, "id 'order_id', item 'product_id'"),
        ("row_id.csv", "", False, "id 'Order ID', item 'Product Name'"),
        ("mutations.maf", "", False, "id 'Tumor_Sample_Barcode', item 'Hugo_Symbol'"),
    ],
)
def test_the_thirty_baskets(cli, name, flags, stops, said):
    counts, told, stopped = pair_counts(cli, ORDERS / name, flags)
    assert re.search(r": 30 \w+, 7 items", told) and said in told
    assert counts[frozenset({"Mug", "Lid"})] == 8 and stopped == stops


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        pytest.param(*file, id=f"{kind} {number}")
        for kind, files in KINDS.items()
        for number, file in enumerate(files, 1)
    ],
)
def test_other_files_of_each_kind(cli, write, content, flags):
    counts, told, _ = pair_counts(cli, write("a.csv", content), flags)
    assert re.search(r": 48 \w+, 9 items", told)
    for pair in map(frozenset, itertools.combinations(GOODS, 2)):
        assert counts[pair] == sum(pair <= set(basket) for basket in BASKETS)


@pytest.mark.parametrize("names", [GOODS, [str(10 + 7 * number) for number in range(9)]])
@pytest.mark.parametrize("arrange", [list, sorted])
def test_baskets_that_all_have_two_items(write, names, arrange):
    rng = random.Random(0)
    pairs = arrange(arrange(rng.sample(names, 2)) for _ in range(80))
    assert baskets_of(read_transactions(write("a.csv", text(pairs)))) == bag(pairs)


def test_a_first_basket_that_comes_again_is_no_header(write):
    pairs = [["tea", "jam"], ["rye", "oat"], ["rye", "egg"], ["tea", "jam"], ["oat", "egg"]] * 10
    assert baskets_of(read_transactions(write("a.csv", text(pairs)))) == bag(pairs)
