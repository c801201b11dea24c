"""Everything that a report says, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from posetra.present.charts.chart import Drawing
from posetra.present.views import View


@dataclass(frozen=True)
class Table:
    """A table's first rows, as the text that the reader sees, sorts, filters and saves.

    Attributes:
        name: The name of its CSV file.
        key: How to read its columns.
        subjects: For each row, the positions in the explorer's names of those that it is about.
    """

    name: str
    heading: str
    view: View
    key: str = ""
    subjects: Sequence[Sequence[int]] = ()


@dataclass(frozen=True)
class Explorer:
    """The part of a page that answers the reader's own question.

    Attributes:
        kind: The name of its template and of its script: ``shop`` or ``board``.
        names: What can be chosen.
        data: What its template and script read.
    """

    kind: str
    names: Sequence[str]
    data: Mapping[str, Any]


@dataclass(frozen=True)
class Page:
    """The parts of a report, in the order in which it shows them.

    Attributes:
        source: The name of the data, without any folder.
        lead: How much was found.
        headlines: The main findings, under their headings. A heading may be empty.
        cautions: Each notice, as far as it names no flag or symbol.
        notes: The whole of each notice that does. They stand with the method.
    """

    title: str
    source: str
    question: str
    lead: Sequence[str]
    headlines: Mapping[str, Sequence[str]]
    cautions: Sequence[str] = ()
    explorer: Explorer | None = None
    pictures: Sequence[Drawing] = ()
    tables: Sequence[Table] = ()
    method: Sequence[str] = ()
    notes: Sequence[str] = ()
    facts: Mapping[str, str] = field(default_factory=dict)
    options: Mapping[str, str] = field(default_factory=dict)
