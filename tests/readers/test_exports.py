"""Made-up rows under the columns that well-known shop systems and data sets export."""

import numpy as np
import pyarrow as pa
import pytest

from posetra import read_transactions
from shop_lines import shop


def cells():
    lines = {
        name: np.array(column.to_pylist())
        for name, column in zip("oinwdsqtfr", shop(orders=400).columns, strict=True)
    }
    order, item = lines["o"] - 70_000, np.char.lstrip(lines["i"], "P").astype(int)
    first = np.append(True, np.diff(order) > 0)
    day = lines["d"].astype("datetime64[D]")
    moment = day + (order * 7919 % 600 + 540).astype("timedelta64[m]")
    position = lines["r"] - np.flatnonzero(first)[order] + 1
    return {
        "order": lines["o"],
        "hash": [f"{number * 2654435761 % 2**32:08x}" for number in order],
        "#order": np.char.add("#", lines["o"].astype(str)),
        "item": item,
        "sku": lines["i"],
        "words": lines["n"],
        "kind": np.array(["food", "drink", "home"])[item % 3],
        "price": item % 17 + 0.99,
        "who": lines["w"],
        "person": [f"{'ABCDEFGH'[w % 8]}. {'klmnopqrst'[w // 8 % 10]}son" for w in lines["w"]],
        "email": [f"u{w}@example.org" for w in lines["w"]],
        "born": (np.datetime64("1950-01-01") + lines["w"] * 9).astype(str),
        "date": lines["d"],
        "shipped": (day + 1 + lines["r"] % 3).astype(str),
        "moment": moment.astype(str),
        "click": (moment + position.astype("timedelta64[s]")).astype("datetime64[s]").astype(int),
        "day": order * 120 // 400 + 1,
        "week": order * 17 // 400 + 1,
        "hhmm": order * 7919 % 600 + 900,
        "shop": lines["s"],
        "units": lines["q"],
        "total": np.where(first, lines["t"], None),
        "flag": lines["r"] * 7 % 3 % 2,
        "position": position,
        "row": lines["r"] + 1,
    }


@pytest.mark.parametrize(
    "columns",
    [
        "Name=#order:id Email=email:customer Total=total Created_at=moment:time "
        "Lineitem_quantity=units:quantity Lineitem_name=words:item_name Lineitem_price=price "
        "Lineitem_sku=sku:items",
        "Row_ID=row Order_ID=#order:id Ship_Date=shipped Order_Date=date:time "
        "Customer_Name=person Customer_ID=who:customer Category=kind Product_ID=sku:items "
        "Product_Name=words:item_name Sales=price Quantity=units:quantity",
        "order_id=order:id product_id=item:items add_to_cart_order=position reordered=flag",
        "household_key=who:customer BASKET_ID=order:id DAY=day:time PRODUCT_ID=item:items "
        "QUANTITY=units:quantity STORE_ID=shop:place TRANS_TIME=hhmm WEEK_NO=week",
        "order_id=hash:id order_item_id=position product_id=sku:items customer_id=hash "
        "customer_unique_id=email:customer order_purchase_timestamp=moment:time",
        "t_dat=date:id:time customer_id=email:id:customer article_id=item:items price=price",
        "session_id=hash:id timestamp=click:time page=words:items user_id=who:customer",
        "Geburtsdatum=born Kundennummer=who:customer Bestellnummer=order:id Position=position "
        "Bestelldatum=date:time Artikelnummer=item:items Bezeichnung=words:item_name",
        "a=born b=who:customer c=order:id d=date:time e=words:items f=kind",
        "日付=date:time 伝票=order:id 顧客=who:customer 商品=words:items",
    ],
    ids=lambda columns: columns[:12],
)
def test_exports(columns):
    """Each column is written NAME=CELLS, followed by its roles."""
    made, table, wanted = cells(), {}, {}
    for column in columns.split():
        name, rest = column.split("=")
        kind, *roles = rest.split(":")
        table[name] = pa.array(made[kind])
        for role in roles:
            wanted.setdefault(role, []).append(name)
    roles = read_transactions(pa.table(table)).roles
    assert {role: list(roles.columns(role)) for role in roles.reasons} == wanted
