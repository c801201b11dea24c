"""The commands that show: ``plot`` and ``report``."""

from typing import Annotated

import typer

from posetra.errors import InputError, excerpt
from posetra.result import Result

from . import loading, terminal
from .commands import command
from .options import Quiet, StorePath, option

Name = Annotated[str, typer.Argument(help="A stored run.")]


def _run(name: str, store: str | None) -> Result:
    source = loading.require_store(store)
    if (kind := source.kind(name)) in ("transactions", "rankings"):
        raise InputError(
            f"{excerpt(name)} is a data set of {kind}, not a run. Analyse it with --store and "
            "--name, and give that name."
        )
    content = source.load(name)
    result: Result = content.describe() if kind in ("model", "suggester") else content
    return result


@command("plot shop --kind network --out shop.svg --store analysis")
def plot(
    *,
    name: Name,
    out: Annotated[
        str | None, option(None, "A .png, .svg or .pdf file. By default NAME.png.", metavar="FILE")
    ] = None,
    kind: Annotated[
        str | None,
        option(None, "Which of the run's pictures, such as network. By default, its first."),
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


@command("report shop --out shop.html --store analysis")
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
