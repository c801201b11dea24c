"""From the library's declared options to Typer's flags."""

import inspect
from typing import Annotated, Any, get_args

import typer

from posetra.options.declaring import Option
from posetra.remedies import as_words


def as_flag(parameter: inspect.Parameter) -> inspect.Parameter:
    """A field of an options record as a parameter that Typer reads. Others stay as they are."""
    kind, option = get_args(parameter.annotation)
    if not isinstance(option, Option):
        return parameter
    default = parameter.default
    if option.many:
        kind = str if option.many == "commas" else list[get_args(kind)[0]]  # type: ignore[misc]
        if default == ():
            kind, default = kind | None, None
    # A plain switch is named, or Typer would add its opposite. So is a keyword such as ``for_``.
    named = kind is bool or parameter.name.endswith("_")
    names = as_words(parameter.name, True) if named else []
    details = typer.Option(
        *names, help=option.help, rich_help_panel=option.topic, metavar=option.metavar
    )
    annotation: Any = Annotated[kind, details]
    return parameter.replace(annotation=annotation, default=default)
