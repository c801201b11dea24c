"""The files of docs/inputs.md."""

import json
import runpy
from pathlib import Path

NAMES = ["tea", "jam", "rye"]
BASKETS = [[0, 1], [2], [0, 1, 2], [1]] * 10


def save(name, line, head=""):
    lines = (line(basket, [NAMES[item] for item in basket]) for basket in BASKETS)
    Path(name).write_text(head + "\n".join(lines) + "\n")


def utilities(basket, _):
    return f"{' '.join(map(str, basket))}:{len(basket)}:{' '.join('1' * len(basket))}"


def prepare():
    runpy.run_path(str(Path(__file__).with_name("leaderboard.py")))["prepare_layouts"]()
    save("padded.csv", lambda _, names: ",".join([*names, "NA", "NA"][:3]), "V1,V2,V3\n")
    save("sized.csv", lambda _, names: ",".join([str(len(names)), *names]))
    save("utility.txt", utilities)
    save("shop.basket", lambda _, names: ", ".join(names) + "=2")
    save("printed.csv", lambda _, names: '"{' + ",".join(names) + '}"', "items\n")
    save("objects.jsonl", lambda _, names: json.dumps({"items": [{"name": n} for n in names]}))
    rows = [[name, *(int(item in basket) for basket in BASKETS)] for item, name in enumerate(NAMES)]
    rows.insert(0, ["product", *(f"order_{order}" for order in range(len(BASKETS)))])
    Path("by_item.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    attributes = "".join(f"@attribute {name} {{0,1}}\n" for name in NAMES) + "@data\n"
    save("shop.arff", lambda basket, _: "{" + ", ".join(f"{i} 1" for i in basket) + "}", attributes)
    sales = [
        f"{order},c{order % 20},{item},{1 if order % 9 else -1},2.50\n"
        for order, basket in enumerate(BASKETS)
        for item in basket
    ]
    Path("sales.csv").write_text("order,who,sku,units,price\n" + "".join(sales))
    Path("products.csv").write_text("sku,name,aisle\n0,tea,drinks\n1,jam,food\n2,rye,food\n")
