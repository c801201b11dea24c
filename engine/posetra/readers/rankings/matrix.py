"""Wide tables whose rows have names: a matrix of wins, or the labels in rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from posetra.errors import InputError, excerpt
from posetra.readers.rankings.form import Answers, Form, Found
from posetra.readers.rankings.side_names import LOSING, WINNING, is_named
from posetra.readers.rankings.sides import tallied
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import SAMPLE_ROWS, TableStream
from posetra.remedies import Remedy, flag
from posetra.tables.names import words_of
from posetra.tables.origin import Notice

LABEL_WORDS = (
    "(model|llm|system|solver|algorithm|algo|method|classifier|learner|optimi[sz]er|agent|engine"
    "|variet(y|ie)|cultivar|genotype|candidate|contestant|competitor|athlete|team|submission"
    "|approach|variant|treatment|driver|rider|horse)s?"
)
"""What people call the things that they rank."""
ITEM_WORDS = (
    "(test|task|q|question|item|prompt|problem|instance|data|dataset|set|bench|benchmark|fold|split"
    "|seed|run|trial|round|judge|rater|voter|respondent|subject|user|site|plot|location|env|id)s?"
)
"""And those on which they rank them."""


def names_column(stream: TableStream, scores: Sequence[str]) -> str | None:
    """The first column before or beside the scores that gives each row a name of its own."""
    if not 1 < stream.sample.num_rows < SAMPLE_ROWS:
        return None
    for name in stream.columns:
        if name not in scores and not values.is_list(stream.sample[name].type):
            cells = stream.cells(name)
            if (
                all(cells)
                and len(set(cells)) == len(cells)
                and not values.is_numeric(stream.sample[name])
            ):
                return name
    return None


def is_matrix(stream: TableStream, names: str, scores: Sequence[str]) -> bool:
    """Whether the rows have the columns' names, and no label has a score against itself."""
    rows = {cell.casefold(): at for at, cell in enumerate(stream.cells(names))}
    if len(scores) < 2 or any(name.casefold() not in rows for name in scores):
        return False
    return len({stream.cells(name)[rows[name.casefold()]] for name in scores}) == 1


def labels_on_both_edges(stream: TableStream) -> list[str]:
    """The columns of a matrix of wins, which are named as its rows are. Empty if it is none."""
    names = names_column(stream, [])
    rows = {cell.casefold() for cell in stream.cells(names)} - {"total", "sum"} if names else set()
    labels = [name for name in stream.columns if name.casefold() in rows]
    fills_it = 2 * len(labels) > len(stream.columns)
    return labels if names and fills_it and is_matrix(stream, names, labels) else []


def has_labels_in_rows(stream: TableStream, names: str, scores: Sequence[str]) -> bool | None:
    """Whether the rows are what is to be ranked. None if the header does not show it."""
    if is_named(names, ITEM_WORDS) and not is_named(names, LABEL_WORDS):
        return False
    if all(is_named(name, LABEL_WORDS) for name in scores):
        return False
    if is_named(names, LABEL_WORDS) or all(is_named(name, ITEM_WORDS) for name in scores):
        return True
    return None


def unclear_direction(stream: TableStream, names: str, scores: Sequence[str]) -> InputError:
    """The refusal of a table that could be read either way."""
    return InputError(
        f"It is not clear whether to rank the rows of {stream.name}, such as "
        f"{excerpt(stream.cells(names)[0])}, or its columns, such as {excerpt(scores[0])}. Give "
        f"{flag('transpose', True)} for the rows, or {flag('transpose', False)} for the columns.",
        Remedy(transpose=True),
        Remedy(transpose=False),
    )


def _read(answers: Answers) -> Found:
    (corner,), labels = answers.columns["names"], answers.columns["scores"]
    rows = {
        (name or "").casefold(): at
        for at, name in enumerate(values.texts(answers.table[corner]).to_pylist())
    }
    row = np.array([rows[label.casefold()] for label in labels])
    wins = np.zeros((len(labels), len(labels)))
    for at, name in enumerate(labels):
        # The diagonal may hold any mark, such as X.
        others = np.delete(np.arange(len(labels)), at)
        cells = values.plain(answers.table[name]).take(row[others])
        wins[others, at] = values.numbers(cells, name, delimiter=answers.stream.delimiter)
    # The corner names the rows first, as in 'loser \ winner'.
    said = [word for word in words_of(corner) if word in WINNING | LOSING]
    losers_in_rows = bool(said) and said[0] in LOSING
    by_column = answers.options.transpose or answers.options.lower_is_better or losers_in_rows
    wins = np.nan_to_num(wins.T if by_column else wins)
    a, b = np.triu_indices(len(labels), 1)
    found = tallied(
        labels, np.column_stack([a, b]), row[a], wins[a, b], np.zeros(len(a)), wins[b, a]
    )
    winner, loser = ("column", "row") if by_column else ("row", "column")
    text = (
        f"The rows and columns have the same names, so read each cell as the {winner}'s wins over "
        f"the {loser}, with a tie as a half."
    )
    text += "" if by_column else f" For the reverse, add {flag('transpose', True)}."
    if ((wins + wins.T)[a, b] == 100).all():
        text += " Each pair has 100: if these are percentages, give the numbers of games instead."
    return replace(found, words="a matrix of wins", notices=[Notice("matrix_of_wins", text)])


MATRIX = Form("a matrix of wins", {"scores": "L*"}, _read)
"""It has the options of ``SCORES``, and the rows' names choose between the two."""
