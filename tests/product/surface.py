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
    "LabelRanker": ["__init__", "fit", "predict", "predict_partial", "score", "describe"],
    "Poset": [name for name in vars(posetra.Poset) if name == "__init__" or name[0] != "_"],
    "Rankings": ["__len__", "take"],
    "Result": ["summary", "notices", "sql", "plot", "report"],
    "Store": ["__init__", "__contains__", "save", "load", "remove", "catalog", "sql"],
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
        posetra.contrast("example:titanic", target="survived"),
        posetra.decompose("example:ten-baskets"),
        ranker.describe(),
        ranker.predict_partial(wine),
        posetra.consensus(wine),
        posetra.evaluate(wine, method="lpc", folds=2),
        posetra.compare([wine], method=["lpc", "lrt"], folds=2),
    ]
    found = {
        f"{result.kind}.{name}": {field.name: str(field.type) for field in table.schema}
        for result in results
        for name, table in result.items()
    }
    return found | {"main tables": {result.kind: next(iter(result)) for result in results}}


if __name__ == "__main__":
    parts = {part.__name__: part() for part in (names, flags, columns)}
    lines = [
        f' "{part}": {{\n'
        + ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in found.items())
        for part, found in parts.items()
    ]
    print("{\n" + "\n },\n".join(lines) + "\n }\n}")
