"""From a page's data to HTML. The templates escape every text, so users' text stays text."""

import base64
import functools
import hashlib
import re
from collections.abc import Sequence
from importlib import resources

import jinja2
from markupsafe import Markup

from posetra.present.cells import visible
from posetra.present.charts.chart import Network
from posetra.present.pages.page import Page
from posetra.version import __version__

_STYLES = ("page.css", "pictures.css", "tables.css")
_SCRIPTS = ("common.js", "tables.js")
_SHORTEST_NAME = 3
"""A shorter name is not set in bold, as it may well be an ordinary word of the sentence."""


def document(page: Page) -> str:
    """One file that loads nothing else. Its policy lets only our own script run."""
    styles, scripts = list(_STYLES), list(_SCRIPTS)
    if page.explorer:
        styles.append("explorer.css")
        scripts += ["picker.js", f"{page.explorer.kind}.js"]
    script = _read(scripts)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    template = _templates().get_template("document.html")
    return template.render(
        page=page, style=_read(styles), script=script, digest=digest, version=__version__
    )


def fragment(page: Page, tables: Sequence[str]) -> str:
    """The page in short and without a script, for a notebook. ``tables`` are all the result's."""
    template = _templates().get_template("notebook.html")
    return template.render(page=page, style=_read(_STYLES), tables=tables)


def _read(names: Sequence[str]) -> Markup:
    folder = resources.files(__package__) / "templates"
    return Markup("\n".join((folder / name).read_text("utf-8") for name in names))


@functools.cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("posetra.present.pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: visible(value) if _is_plain_text(value) else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters["split_at"] = _split_at
    environment.filters["percent"] = lambda share: f"{100 * share:.1f}%"
    environment.tests["network"] = lambda picture: isinstance(picture, Network)
    return environment


def _is_plain_text(value: object) -> bool:
    return isinstance(value, str) and not isinstance(value, Markup)


def _split_at(sentence: str, names: Sequence[str]) -> list[str]:
    """A sentence in pieces, of which every second one is one of the names."""
    found = [
        name
        for name in names
        if name in sentence and len(name) >= _SHORTEST_NAME and any(map(str.isalpha, name))
    ]
    if not found:
        return [sentence]
    longest_first = "|".join(map(re.escape, sorted(found, key=len, reverse=True)))
    return re.split(rf"(?<!\w)({longest_first})(?!\w)", sentence)
