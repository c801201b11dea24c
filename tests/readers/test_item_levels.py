"""The levels of a catalogue, as they are read and stored."""

import pytest

import posetra
from helpers import notes, tries
from posetra.tables.levels import levels_of

_LINES = "order,sku\n1,a\n1,b\n2,c\n2,d\n3,e\n3,a\n"
_PRODUCTS = "sku,type,aisle\na,misc,food\nb,misc,home\nc,tea,food\nd,,food\ne,tea,food\n"


def read(write, lines=_LINES, products=_PRODUCTS, levels="type,aisle"):
    table = products and write("products.csv", products)
    given = {"item_table": table, "item_levels": levels} if table else {}
    return posetra.read_transactions(write("lines.csv", lines), id="order", item="sku", **given)


def nodes(log):
    names = log.items["name"].to_pylist()
    return {
        level.name: {
            n: level.nodes[at].as_py()
            for n, at in zip(names, level.node_of, strict=True)
            if at >= 0
        }
        for level in levels_of(log.items)
    }


def test_a_node_is_its_path_and_an_item_without_a_type_is_left_out(write):
    log = read(write)
    assert nodes(log) == {
        "type": {"a": "food > misc", "b": "home > misc", "c": "tea", "e": "tea"},
        "aisle": {"a": "food", "b": "home", "c": "food", "d": "food", "e": "food"},
    }
    assert "Left 1 item without a 'type' out of that level, such as 'd'" in notes(log)


def test_an_item_with_two_types_is_an_error_that_names_it(write):
    with pytest.raises(posetra.PosetraError, match="'tea', 'jam' as the 'type' of the item 'c'"):
        read(write, products=_PRODUCTS + "c,jam,food\n")
    assert nodes(read(write, products=_PRODUCTS + "c,tea,food\nc,,\n")) == nodes(read(write))


def test_levels_in_the_wrong_order_are_put_right(write, cli):
    read(write, products="sku,type,aisle\na,x,food\nb,y,food\nc,z,home\nd,z,home\ne,z,home\n")
    given = "--item-table", "products.csv", "--item-levels", "aisle,type", "--store", "s"
    (right,) = tries(cli("import", "lines.csv", "--id", "order", "--item", "sku", *given, code=2))
    assert "type,aisle" in right


def test_a_store_keeps_the_levels_through_an_append(write):
    store = posetra.Store("store")
    store.save("log", read(write))
    store.append("log", read(write, "order,sku\n4,f\n4,d\n", _PRODUCTS + "f,tea,food\n"))
    store.append("log", read(write, "order,sku\n5,g\n5,a\n", None))
    log = store.load("log")
    assert nodes(log)["type"] == nodes(read(write))["type"] | {"f": "tea"}
    assert list(nodes(posetra.read_transactions(log, item_levels="aisle"))) == ["aisle"]
    with pytest.raises(posetra.PosetraError, match="has the levels 'type', 'aisle'"):
        store.append("log", read(write, "order,sku\n6,a\n", levels="aisle"))
    with pytest.raises(posetra.PosetraError, match="without the level 'brand'"):
        posetra.read_transactions(log, item_levels="brand")


def test_the_lines_may_be_their_own_product_table(write, cli):
    write("lines.csv", "order,sku,type\n1,a,x\n1,b,y\n2,c,y\n2,a,x\n")
    given = "lines.csv", "--id", "order", "--item", "sku", "--item-levels", "type"
    (right,) = tries(cli("interactions", *given, code=2))
    assert "type: 0 findings" in cli(*right).stdout
    cli(*tries(cli("information", *right[1:], code=2))[0])


def test_no_two_levels_share_a_name(write):
    log = read(write, products="sku,type,aisle\na,a,x\nb,x,x\nc,x,x\nd,y,z\ne,y,z\n")
    assert (nodes(log)["type"]["a"], nodes(log)["aisle"]["a"]) == ("a (type)", "x (aisle)")
