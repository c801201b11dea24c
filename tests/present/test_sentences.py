"""A page's sentences are plain, and each of their numbers can be found again on that page."""

import math
import re
from collections import Counter

import pytest

from posetra.present.pages.standard import is_technical
from posetra.present.registry import presenter_of
from posetra.present.report import page_of
from samples import SAMPLES, sample

NUMBER = re.compile(r"(?<![\w.])\d[\d,]*(?:\.\d+)?(?:e-?\d+)?%?")
WORKED_OUT = [
    lambda row: row["count"] / row["expected"],
    lambda row: abs(row["count"] / row["expected"] - 1),
    lambda row: row["positives"] / row["count"],
    lambda row: row["expected"] / row["count"],
    lambda row: (1 + row["agreement"]) / 2,
    lambda row: 50 * row["importance"],
    lambda row: row["count"] / math.exp(row["strength"]),
    lambda row: math.expm1(row["effect"]),
]
"""What a sentence may work out from the row that it speaks of."""
FIXED_WORDS = ("in 100", "sets of 4", "Sets of 4")


def value(text):
    return float(text.rstrip("%").replace(",", "")) / (100 if text.endswith("%") else 1)


def last_digit(text):
    """What one more in the last digit would add."""
    digits, _, exponent = text.rstrip("%").partition("e")
    decimals = len(digits.partition(".")[2]) + 2 * text.endswith("%")
    return 10.0 ** (int(exponent or 0) - decimals)


def figures_of(row):
    """A row's numbers, and what follows from them. A number in brackets is a second version."""
    numbers = {heading: NUMBER.findall(text) for heading, text in row.items()}
    found = [value(text) for texts in numbers.values() for text in texts]
    for at in (0, -1):
        sign = {heading: -1 if text.startswith("-") else 1 for heading, text in row.items()}
        own = {
            heading: sign[heading] * value(texts[at]) for heading, texts in numbers.items() if texts
        }
        for work_out in WORKED_OUT:
            try:
                found.append(abs(work_out(own)))
            except (KeyError, ZeroDivisionError):
                continue
    return found


def sources(page, sentence):
    """The sentence without names, and the figures of the page that it could be speaking of."""
    facts = {k: value(text.lstrip("-")) for k, text in page.facts.items() if NUMBER.fullmatch(text)}
    found = [*facts.values(), *((1 + x) / 2 for k, x in facts.items() if k.startswith("tau"))]
    found += [facts.get("labels", 1) - 1, facts.get("queries", 3) - 3]
    names = set(FIXED_WORDS) | set(re.findall(r"query \d+", sentence))
    for view in (table.view for table in page.tables):
        found += [view.total, facts.get("reported", view.total) - view.total]
        for cells in view.cells:
            texts = [text for text in cells if text and not NUMBER.fullmatch(text.lstrip("+-! "))]
            own = {name for text in texts for name in text.split(" + ") if name in sentence}
            names |= own
            if view.total <= 5 or own:
                found += figures_of(dict(zip(view.headings, cells, strict=True)))
        for texts in zip(*view.cells, strict=True):
            found.append(sum(map(bool, texts)))
            found += Counter(text[0] for text in texts if text[:1] in ("!", "y", "o")).values()
    for name in sorted(names, key=len, reverse=True):
        sentence = sentence.replace(name, "")
    return sentence, found


def is_among(text, figures, factor=1):
    """Both sides are rounded, so they may differ by the last digit or by half a percent."""
    said = value(text) * factor
    slack = last_digit(text) * 0.6 + (0.005 * said if not re.fullmatch(r"[\d,]+", text) else 0)
    return any(abs(said - figure) <= slack for figure in figures)


def sentences_of(page):
    return [*page.lead, *(sentence for own in page.headlines.values() for sentence in own)]


@pytest.mark.parametrize("name", SAMPLES)
def test_every_number_in_a_sentence_is_in_the_tables_or_the_figures(name):
    page = page_of(sample(name))
    numbers = [
        (text.rstrip(","), figures, sentence)
        for sentence in sentences_of(page)
        for bare, figures in [sources(page, sentence)]
        for text in NUMBER.findall(bare)
    ]
    assert numbers
    assert not [(text, said) for text, figures, said in numbers if not is_among(text, figures)]
    # The check has teeth: it would not let the same sentences pass with other numbers.
    assert not all(is_among(text, figures, factor=1.37) for text, figures, _ in numbers)


@pytest.mark.parametrize("name", SAMPLES)
def test_flags_and_symbols_stand_only_in_the_method(name):
    page = page_of(sample(name))
    texts = [page.title, page.question, *sentences_of(page), *page.headlines, *page.cautions]
    texts += [text for own in page.tables for text in (own.heading, own.key, *own.view.headings)]
    for picture in page.pictures:
        texts += [picture.title, picture.caption, *(look.meaning for look in picture.legend)]
    assert not [text for text in texts if is_technical(text) or re.search("[α-ω]", text)]
    assert not any(map(is_technical, presenter_of(sample(name)).findings()))


def test_the_titanics_rows_are_passengers():
    for name in ("titanic", "changes", "information"):
        page = page_of(sample(name))
        said = " ".join([*sentences_of(page), *(table.key for table in page.tables)])
        assert "passengers" in said and "basket" not in said
