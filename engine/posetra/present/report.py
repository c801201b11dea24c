"""A result as HTML: a self-contained page, or a fragment for a notebook."""

import base64
import hashlib
import math
import os
from html import escape
from importlib import resources
from typing import Any

from posetra import __version__, files
from posetra.errors import PosetraError
from posetra.present import views
from posetra.present.cells import cell, visible
from posetra.present.presenter import Choice, Presenter
from posetra.present.registry import presenter_of
from posetra.tables.result import Result

_PAGE_ROWS = 5_000
_NOTEBOOK_ROWS = 15


def write(result: Result, out: str | os.PathLike[str]) -> None:
    """Write the page atomically."""
    path = files.check_output(out, (".html", ".htm"), result.origin.inputs)
    content = _page(result).encode()
    with files.replacing(path) as file:
        file.write(content)


def notebook(result: Result) -> str:
    """The findings and the main table. A prediction also shows one partial order as a diagram."""
    told = presenter_of(result)
    sentences = (
        *told.headlines(),
        *told.findings(),
        *told.method(),
        *(n.message for n in result.notices),
    )
    parts = [*map(_paragraph, sentences), *_pictures(result)]
    parts += [_table(told.view(name, _NOTEBOOK_ROWS)) for name in told.leading_tables()]
    parts.append(_paragraph(f"Tables: {', '.join(result)}."))
    # These classes keep a notebook from typesetting text between dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _page(result: Result) -> str:
    told, assets = presenter_of(result), resources.files("posetra.present")
    css, script = (assets.joinpath(name).read_text("utf-8") for name in ("report.css", "report.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
    policy += f"script-src 'sha256-{digest}'"
    body = [*_opening(told), *_pictures(result), *_tables(told), *_method(told)]
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f"<title>{_text(f'{told.title}: {result.origin.name}')}</title>"
        f"<style>{css}</style></head>\n"
        "<body><main>\n" + "\n".join(body) + f"\n</main><script>{script}</script></body></html>\n"
    )


def _text(text: str) -> str:
    return escape(visible(text))


def _paragraph(text: str, kind: str = "") -> str:
    return f'<p class="{kind}">{_text(text)}</p>' if text else ""


def _opening(told: Presenter) -> list[str]:
    """The question and its answer: all that a reader in a hurry needs."""
    parts = [f"<h1>{_text(told.title)}</h1>", _paragraph(told.question, "question")]
    for heading, headlines in told.headline_sections().items():
        if heading and headlines:
            parts.append(f"<h2>{_text(heading)}</h2>")
        if entries := "".join(f"<li>{_text(sentence)}</li>" for sentence in headlines):
            parts.append(f'<ul class="headlines">{entries}</ul>')
    if not told.headlines():
        parts += [_paragraph(sentence, "lead") for sentence in told.findings()]
    return parts + [_paragraph(notice.message, "notice") for notice in told.result.notices]


def _pictures(result: Result) -> list[str]:
    try:
        from posetra.present.pictures.catalogue import pictures_of

        figures = [draw(result, Choice()) for draw in list(pictures_of(result).values())[:2]]
    except PosetraError as error:
        return [_paragraph(error.message, "notice")]
    return list(map(_image, figures))


def _image(figure: Any) -> str:
    from posetra.present.pictures.style import encoded

    source = base64.b64encode(encoded(figure, "svg")).decode()
    title = _text(figure.texts[0].get_text())
    return f'<figure><img alt="{title}" src="data:image/svg+xml;base64,{source}"></figure>'


def _tables(told: Presenter) -> list[str]:
    tools = '<input type="search" placeholder="Filter rows" aria-label="Filter rows">'
    sections = []
    for position, name in enumerate(told.report_tables()):
        key = _paragraph(told.key, "aside") if position == 0 else ""
        table = _table(told.view(name, _PAGE_ROWS), sortable=True)
        sections.append(
            f'<section class="rows"><h2>{_text(told.heading(name))}</h2>{key}'
            f'<p>{tools} <output></output></p><div class="scroll">{table}</div></section>'
        )
    return sections


def _method(told: Presenter) -> list[str]:
    result = told.result
    counts = told.findings() if told.headlines() else []
    sentences = [*result.origin.description.split("\n"), *counts, *told.method()]
    options = "; ".join(
        f"{name} = {cell(value)}"
        for name, value in result.parameters.items()
        if value not in (None, [], "") and value is not False
    )
    return [
        "<h2>How this was worked out</h2>",
        *(_paragraph(sentence, "aside") for sentence in sentences),
        "<details><summary>All the figures and options</summary>",
        _table(told.view("summary", 0)),
        _paragraph(f"Options: {options}", "aside"),
        "</details>",
        f"<footer>Made with Posetra {__version__}.</footer>",
    ]


def _table(view: views.View, *, sortable: bool = False) -> str:
    def opening(tag: str, numeric: bool, key: object = None) -> str:
        if not numeric:
            return f"<{tag}>"
        known = sortable and isinstance(key, int | float) and not math.isnan(key)
        value = f' data-value="{str(key).replace("inf", "Infinity")}"' if known else ""
        return f'<{tag} class="number"{value}>'

    form = "<button>{}</button>" if sortable else "{}"
    head = "".join(
        f"{opening('th', numeric)}{form.format(_text(heading))}</th>"
        for heading, numeric in zip(view.headings, view.numeric, strict=True)
    )
    rows = [
        "".join(
            f"{opening('td', numeric, key)}{_text(text)}</td>"
            for text, key, numeric in zip(cells, keys, view.numeric, strict=True)
        )
        for cells, keys in zip(view.cells, view.keys, strict=True)
    ]
    cut = ""
    if len(rows) < view.total:
        cut = f"<caption>The first {len(rows):,} of {view.total:,} rows.</caption>"
    body = "".join(f"<tr>{row}</tr>\n" for row in rows)
    return f"<table>{cut}<thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table>"
