"""What a program can rely on: public names, arguments, flags and result columns.

``python tests/product/surface.py`` prints them as JSON, which is how ``released/`` is made.
"""

import inspect
import json

import numpy as np
import typer

import posetra
from posetra.cli import app

MEMBERS = {
    "LabelRanker": [
        "__init__",
        "fit",
        "predict",
        "predict_partial",
        "score",
        "explain",
        "describe",
    ],
    "Poset": [name for name in vars(posetra.Poset) if name == "__init__" or name[0] != "_"],
    "Rankings": ["__len__", "take"],
    "Result": ["summary", "notices", "sql", "plot", "report"],
    "Store": ["__init__", "__contains__", "save", "append", "load", "remove", "catalog", "sql"],
    "Transactions": ["has_orders", "orders", "lines"],
}


def arguments(member):
    """Each argument's position, if it has one, and its default."""
    if not callable(member):
        return {}
    return {
        p.name: [at if p.kind is p.POSITIONAL_OR_KEYWORD else None, repr(p.default)]
        for at, p in enumerate(inspect.signature(member).parameters.values())
    }


def names():
    found = {name: getattr(posetra, name) for name in posetra.__all__}
    members = {f"{c}.{m}": getattr(found[c], m) for c, own in MEMBERS.items() for m in own}
    return {k: {} if inspect.isclass(v) else arguments(v) for k, v in (found | members).items()}


def flags(command=None, path="posetra"):
    command = command or typer.main.get_command(app)
    options = [p for p in command.params if p.param_type_name == "option"]
    found = {path: {flag: repr(p.default) for p in options for flag in p.opts + p.secondary_opts}}
    for name, child in getattr(command, "commands", {}).items():
        found |= flags(child, f"{path} {name}")
    return found


def columns():
    rng = np.random.RandomState(0)
    log = [np.flatnonzero(rng.rand(25) < rng.rand() / 2).tolist() for _ in range(400)]
    wine = posetra.read_rankings("example:wine")
    ranker = posetra.LabelRanker("lpc", max_error=0.1).fit(wine)
    results = [
        posetra.interactions(log, max_size=2, adjust="size"),
        posetra.explain("example:titanic", ["sex=female", "survived=yes"]),
        posetra.contrast("example:titanic", target="survived", adjust="none"),
        posetra.decompose("example:ten-baskets"),
        ranker.describe(),
        ranker.predict_partial(wine),
        posetra.consensus(wine),
        posetra.evaluate(wine, method="lpc", folds=2),
        posetra.compare([wine], method=["lpc", "lrt"], folds=2),
    ]
    named = {result.kind: result for result in results} | later_results(wine)
    found = {
        f"{kind}.{name}": {field.name: str(field.type) for field in table.schema}
        for kind, result in named.items()
        for name, table in result.items()
    }
    return found | {"main tables": {kind: next(iter(result)) for kind, result in named.items()}}


def later_results(wine):
    """The analyses and options that the second release added."""
    rng = np.random.RandomState(0)
    held = rng.rand(1200, 12) < 0.25
    held[:600, 1] = held[:600, 0]
    order, item = np.nonzero(held)
    lines = {"order": order, "item": item, "who": order % 80, "half": order // 600, "paid": item}
    products = {"item": range(12), "name": list("abcdefghijkl"), "shelf": list("xyz" * 4)}
    shop = posetra.read_transactions(
        lines,
        id="order",
        item="item",
        keep="half",
        customer="who",
        value="paid",
        item_table={name: list(cells) for name, cells in products.items()},
        item_name="name",
        item_group="shelf",
    )
    picker = posetra.LabelRanker("lpc", pick=1).fit(wine)
    return {
        "shop": posetra.interactions(shop, max_size=2, customer="who", adjust="none", direct=True),
        "shop explain": posetra.explain(
            shop, ["0", "1"], max_size=2, customer="who", adjust="none"
        ),
        "changes": posetra.changes(shop, between="half", max_size=2, adjust="none"),
        "information": posetra.information("example:titanic"),
        "leaderboard": posetra.leaderboard(wine),
        "picks": picker.predict_partial(wine),
        "importance": picker.explain(),
    }


if __name__ == "__main__":
    parts = {part.__name__: part() for part in (names, flags, columns)}
    lines = [
        f' "{part}": {{\n'
        + ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in found.items())
        for part, found in parts.items()
    ]
    print("{\n" + "\n },\n".join(lines) + "\n }\n}")
