"""Taking folders out of what is handed on, so that it holds only files' names."""

import functools
import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from posetra.tables.origin import Notice
from posetra.tables.result import ResultTables

_SEPARATOR = r"[/\\]+"


def without_folders(result: ResultTables) -> ResultTables:
    """The same result, in whose origin and options each file goes by its name.

    The tables stay as they are. No analysis writes a folder into one, and users' own text, such
    as the paths of a web log, must not change.
    """
    origin = result.origin
    remove = folder_remover([origin.name, *origin.inputs])
    notices = tuple(Notice(n.code, remove(n.text), *n.remedies) for n in origin.notices)
    origin = replace(
        origin, name=remove(origin.name), description=remove(origin.description), notices=notices
    )
    parameters = {k: remove(v) if isinstance(v, str) else v for k, v in result.parameters.items()}
    tables = {name: functools.partial(result.__getitem__, name) for name in result}
    return ResultTables(result.kind, tables, parameters, origin)


def folder_remover(paths: Iterable[str]) -> Callable[[str], str]:
    """A function that cuts the folders of these paths out of a text.

    It knows the folders by their names, so it also finds a path that was written in another way:
    relative, as a glob, or with the other kind of slash. Other text with a slash stays.
    """
    names = {part for path in paths for part in re.split(_SEPARATOR, path)[:-1] if part}
    longest_first = sorted(names, key=len, reverse=True)
    folder = "|".join([*map(re.escape, longest_first), r"\.\.?", "~", r"\*+"])
    pattern = re.compile(rf"(?<![\w/\\])[/\\]*(?:(?:{folder}){_SEPARATOR})+(?=[^\s/\\])")
    return lambda text: pattern.sub("", text)
