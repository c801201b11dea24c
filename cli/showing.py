"""The commands that show: ``plot``, ``report`` and ``demo``."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import posetra
from posetra.errors import InputError, excerpt
from posetra.tables.result import Result

from . import delivery, loading, terminal
from .application import app, command
from .options import Output, Quiet, StorePath, option

Name = Annotated[str, typer.Argument(help="A stored run.")]


def _run(name: str, store: str | None) -> Result:
    source = loading.require_store(store)
    if (kind := source.kind(name)) in ("transactions", "rankings"):
        raise InputError(
            f"{excerpt(name)} is a data set of {kind}, not a run. Analyse it with --store and "
            "--name, and give that name."
        )
    content = source.load(name)
    result: Result = content.describe() if kind == "model" else content
    return result


@command(app, "plot shop --kind network --out shop.svg --store analysis")
def plot(
    *,
    name: Name,
    out: Annotated[
        str | None, option(None, "A .png, .svg or .pdf file. By default NAME.png.", metavar="FILE")
    ] = None,
    kind: Annotated[
        str | None,
        option(None, "For predictions, order or pair. For interactions, intervals or network."),
    ] = None,
    query: Annotated[str | None, option(None, "Which prediction. By default, the first.")] = None,
    pair: Annotated[
        tuple[str, str] | None,
        option(None, "The two labels whose likelihood to draw.", metavar="A B"),
    ] = None,
    top: Annotated[int | None, option(None, "How many rows or nodes to draw.", min=1)] = None,
    store: StorePath = None,
    quiet: Quiet = False,
) -> None:
    """Draw a stored run."""
    out = out or f"{name}.png"
    _run(name, store).plot(kind, out=out, query=query, pair=pair, top=top)
    if not quiet:
        terminal.say(f"Wrote {out}.")


@command(app, "report shop --out shop.html --store analysis")
def report(
    *,
    name: Name,
    out: Annotated[str | None, option(None, "By default NAME.html.", metavar="FILE")] = None,
    store: StorePath = None,
    quiet: Quiet = False,
) -> None:
    """Write a stored run as one HTML page, which works offline and can be shared."""
    out = out or f"{name}.html"
    _run(name, store).report(out)
    if not quiet:
        terminal.say(f"Wrote {out}.")


@command(app, "demo --out reports")
def demo(
    *,
    out: Annotated[
        str | None,
        option(None, "Also write a report for each job into this folder.", metavar="DIR"),
    ] = None,
) -> None:
    """Run both jobs on real data that ship with Posetra."""
    terminal.say("1. What went together on the Titanic?\n", "bold cyan")
    results = {"interactions": posetra.interactions("example:titanic")}
    delivery.deliver(results["interactions"], Output(top=8))

    terminal.say("\n2. Which cultivar is each of 18 unseen wines most like?\n", "bold cyan")
    wines = posetra.read_rankings("example:wine")
    unseen = np.arange(len(wines)) % 10 == 0
    ranker = posetra.LabelRanker().fit(wines.take(np.flatnonzero(~unseen)))
    results["rankings"] = ranker.predict_partial(wines.take(np.flatnonzero(unseen)))
    delivery.deliver(results["rankings"], Output())

    terminal.say("")
    if out is None:
        terminal.say("Next, try your own file: posetra interactions --help, or posetra rank --help")
        return
    Path(out).mkdir(parents=True, exist_ok=True)
    for job, result in results.items():
        result.report(Path(out, f"{job}.html"))
        terminal.say(f"Report: {Path(out, f'{job}.html')}")
