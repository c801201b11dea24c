"""The ``demo`` command: each job once, on data that ship with Posetra."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np

import posetra
from posetra import files
from posetra._datasets import made_up
from posetra.present.registry import presenter_of
from posetra.result import Result

from . import delivery, terminal
from .commands import command
from .options import Output, option


@command("demo --out demo")
def demo(
    *,
    out: Annotated[
        str | None,
        option(
            None, "Also write a report for each job, and the made-up files, here.", metavar="DIR"
        ),
    ] = None,
) -> None:
    """Run each job on data that ship with Posetra."""
    reports = []
    for number, (name, question, result) in enumerate(_jobs(), 1):
        terminal.say(f"{number}. {question}\n", "bold cyan")
        for sentence in presenter_of(result).headlines()[:2]:
            terminal.say(sentence)
        delivery.deliver(result, Output(quiet=True))
        terminal.say("")
        if out is not None:
            Path(out).mkdir(parents=True, exist_ok=True)
            reports.append(Path(out, f"{name}.html"))
            result.report(reports[-1])
    if out is None:
        terminal.say("Next, try your own file: posetra interactions --help, or posetra rank --help")
        return
    for report in reports:
        terminal.say(f"Report: {report}")
    if written := list(_write_files(Path(out))):
        terminal.say(f"To practise on: {', '.join(written)}")


def shop() -> Result:
    """The pairs of the made-up shop, with their groups and values."""
    log = posetra.read_transactions(
        made_up.order_lines(), value="price", item_table=made_up.products(), item_group="shelf"
    )
    return posetra.interactions(log, max_size=2)


def _jobs() -> Iterator[tuple[str, str, Result]]:
    """Each job's name, question and result."""
    yield (
        "interactions",
        "What went together on the Titanic?",
        posetra.interactions("example:titanic"),
    )

    yield "shop", "What sells together in a made-up shop, beyond its customers' habits?", shop()

    sales = posetra.read_transactions(
        made_up.sales(), item_table=made_up.products(), item_levels="shelf"
    )
    next_items = posetra.suggest(sales, ["gin", "spaghetti"], for_="17", pick=5)
    yield "suggest", "What should that shop offer a customer with gin and spaghetti?", next_items

    board = posetra.leaderboard(made_up.votes())
    yield "leaderboard", "Which of six made-up chat models do the votes put first?", board

    wines = posetra.read_rankings("example:wine")
    unseen = np.arange(len(wines)) % 10 == 0
    ranker = posetra.LabelRanker().fit(wines.take(np.flatnonzero(~unseen)))
    orders = ranker.predict_partial(wines.take(np.flatnonzero(unseen)))
    yield "rankings", "Which cultivar is each of 18 unseen wines most like?", orders

    trials = posetra.read_rankings(made_up.trials())
    lists = posetra.LabelRanker(cover=0.9).fit(trials).predict_partial(made_up.new_plots())
    yield "shortlist", "Which varieties are worth trying on three made-up plots?", lists


def _write_files(folder: Path) -> Iterator[str]:
    """Write the made-up files, but never over a file of the user's own."""
    for name in made_up.FILES:
        if not (folder / name).exists():
            with files.replacing(folder / name) as file:
                file.write(made_up.as_csv(name))
            yield str(folder / name)
