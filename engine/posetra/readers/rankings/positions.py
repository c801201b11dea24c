"""Wide tables, with a column for each label: of positions, or of scores."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, excerpt
from posetra.numerics.arrays import Floats
from posetra.readers.rankings.form import Answers, Form, Found
from posetra.readers.scan import values
from posetra.remedies import Remedy, flag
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
    as_scores = Remedy(ranks=None, scores=answers.options.ranks or tuple(names))
    notices = []
    if _zero_is_unranked(ranks):
        ranks[ranks == 0] = np.nan
        text = "Read the position 0 as unranked, since the other positions count from 1."
        notices.append(Notice("zero_unranked", text))
    notices += check_positions(
        ranks,
        names,
        if_scores=(
            f"If these are scores, give {flag('scores')} in place of {flag('ranks')}, with "
            f"{flag('lower_is_better', True)} if the lowest wins."
        ),
        if_unranked=f"If that means unranked, add {flag('na_values')} {{}}.",
        may_count_from_zero=False,
        remedies=[as_scores],
    )
    return Found(_labels(answers, names), Placings.of_ranks(ranks), "positions", notices)


def _zero_is_unranked(ranks: Floats) -> bool:
    """Whether every row's other positions are 1, 2, 3, and the rows do not all count from 0."""
    ordered = np.sort(np.where(ranks == 0, np.nan, ranks), axis=1)
    from_one = ((ordered == np.arange(1, ranks.shape[1] + 1)) | np.isnan(ordered)).all()
    zeros = (ranks == 0).sum(1)
    return bool(from_one and zeros.any() and (zeros != 1).any() and ranks.shape[1] > 2)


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
    return Found(_labels(answers, names), Placings.of_ranks(scores), "scores", notices, scored=True)


def check_positions(
    ranks: Floats,
    names: list[str],
    *,
    if_scores: str,
    if_unranked: str,
    may_count_from_zero: bool = True,
    remedies: Sequence[Remedy] = (),
) -> list[Notice]:
    """Refuse values that cannot be positions, and warn of doubtful ones. Ties may give halves."""
    check_size(0, len(names))
    if (fractions := ranks % 0.5 > 0).any():
        row, column = np.argwhere(fractions)[0]
        raise InputError(
            f"Column {excerpt(names[column])} has {ranks[row, column]:g} in data row {row + 1}, "
            f"which cannot be a position. {if_scores}",
            *remedies,
        )
    notices = []
    zeros = (ranks == 0).any(1)
    from_zero = may_count_from_zero and zeros.all()
    if (ranks < 0).any() or (zeros.any() and not from_zero):
        remedy = if_unranked.format(f"{np.nanmin(ranks):g}")
        text = f"Some positions are 0 or below, which reads as better than 1. {remedy}"
        notices.append(Notice("zero_position", text))
    if (ranks > len(names)).any(1).mean() > 0.5:
        text = f"Most rows have a position past {len(names)}, though 1 is the best. {if_scores}"
        notices.append(Notice("large_positions", text, *remedies))
    return notices


def _labels(answers: Answers, names: list[str]) -> list[str]:
    """The columns' names. Of a survey's 'Rank these [fig]', only the part after the question."""
    titles = answers.stream.defaults.get("titles", {})
    matches = [_QUESTION_AND_LABEL.fullmatch(titles.get(name, name)) for name in names]
    labels = [(match[2] or match[3]).strip() for match in matches if match]
    one_question = len({match[1] for match in matches if match}) == 1
    from_survey = bool(titles) or names[0].endswith("]")
    return labels if from_survey and one_question and len(set(labels)) == len(names) else names


POSITIONS = Form("a position column for each label", {"ranks": "L*"}, _read_positions)
SCORES = Form("a score column for each label", {"scores": "L*"}, _read_scores)
