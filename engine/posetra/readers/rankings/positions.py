"""Wide tables, with a column for each label: of positions, or of scores."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, excerpt
from posetra.numerics.arrays import Floats
from posetra.readers.rankings.form import Answers, Form, Found
from posetra.readers.scan import values
from posetra.remedies import flag
from posetra.tables.origin import Notice
from posetra.tables.placings import Placings
from posetra.tables.rankings import check_size

_ORDINAL = r"(?i)^([0-9]+)(st|nd|rd|th)( choice| place)?$"
_QUESTION_AND_LABEL = re.compile(r"(.*) (?:\[(.+)\]|- (.+))", re.DOTALL)


def _read_positions(answers: Answers) -> Found:
    def positions(name: str) -> Floats:
        cells = values.plain(answers.table[name])
        if pa.types.is_string(cells.type):
            cells = pc.replace_substring_regex(values.texts(cells), _ORDINAL, r"\1")
        return values.numbers(cells, name, delimiter=answers.stream.delimiter)

    names = answers.columns["ranks"]
    ranks = np.column_stack([positions(name) for name in names])
    notices = check_positions(
        ranks,
        names,
        if_scores=(
            f"If these are scores, give {flag('scores')} in place of {flag('ranks')}, with "
            f"{flag('lower_is_better', True)} if the lowest wins."
        ),
        if_unranked=(f"If that means unranked, add {flag('na_values')} {{}}."),
        top_lists=answers.top_lists,
    )
    return Found(_labels(answers, names), Placings.of_ranks(ranks), "positions", notices)


def _read_scores(answers: Answers) -> Found:
    names = answers.columns["scores"]
    check_size(0, len(names))
    scores = np.column_stack([answers.numbers(name) for name in names])
    notices = []
    sums, rows = np.nansum(scores[:-1], axis=0), len(scores) - 1
    summaries = (
        np.allclose(scores[-1], sums, rtol=1e-3),
        np.allclose(scores[-1] * rows, sums, rtol=1e-3),
    )
    if rows > 2 and any(summaries) and (scores[-1] != scores[0]).any():
        text = "The last row is the total or mean of the others, and counts as one more. Remove it."
        notices.append(Notice("total_row", text))
    return Found(_labels(answers, names), Placings.of_ranks(scores), "scores", notices)


def check_positions(
    ranks: Floats, names: list[str], *, if_scores: str, if_unranked: str, top_lists: bool = False
) -> list[Notice]:
    """Refuse values that cannot be positions, and warn of doubtful ones. Ties may give halves."""
    check_size(0, len(names))
    if (fractions := ranks % 0.5 > 0).any():
        row, column = np.argwhere(fractions)[0]
        raise InputError(
            f"Column {excerpt(names[column])} has {ranks[row, column]:g} in data row {row + 1}, "
            f"which cannot be a position. {if_scores}"
        )
    notices = []
    # Positions that count from 0 have a 0 in every row, and top-t lists leave something out.
    zeros = (ranks == 0).any(1)
    from_zero = zeros.all() and not (top_lists and not np.isnan(ranks).any())
    if (ranks < 0).any() or (zeros.any() and not from_zero):
        remedy = if_unranked.format(f"{np.nanmin(ranks):g}")
        text = f"Some positions are 0 or below, which reads as better than 1. {remedy}"
        notices.append(Notice("zero_position", text))
    if (ranks > len(names)).any(1).mean() > 0.5:
        text = f"Most rows have a position past {len(names)}, though 1 is the best. {if_scores}"
        notices.append(Notice("large_positions", text))
    return notices


def _labels(answers: Answers, names: list[str]) -> list[str]:
    """The columns' names. Of a survey's 'Rank these [fig]', only the part after the question."""
    titles = answers.stream.defaults.get("titles", {})
    matches = [_QUESTION_AND_LABEL.fullmatch(titles.get(name, name)) for name in names]
    labels = [(match[2] or match[3]).strip() for match in matches if match]
    one_question = len({match[1] for match in matches if match}) == 1
    from_survey = bool(titles) or names[0].endswith("]")
    return labels if from_survey and one_question and len(set(labels)) == len(names) else names


POSITIONS = Form(
    "a position column for each label", flag("ranks", "L*"), ("ranks",), _read_positions
)
SCORES = Form("a score column for each label", flag("scores", "L*"), ("scores",), _read_scores)
