"""The order of ``--help``: the options that most people need first, and the rest by topic."""

from typing import Any

from typer.core import TyperCommand, TyperOption

FIRST_TOPIC = "Most needed"
MOST_NEEDED = {
    "interactions": "id item customer item_table item_levels containing min_count direct out store",
    "explain": "id item customer item_table adjust direct table out store",
    "changes": "between id item customer item_table containing min_count out store",
    "contrast": "target positive id item by max_size out store",
    "information": "target max_size id item customer out store",
    "decompose": "poset min_count id item edges df out store",
    "variables": "columns ordered nominal by weight max_size alpha all out store",
    "suggest": "for_ carts pick id item customer item_table out store name",
    "inspect": "id item customer time sides outcome worksheet sql table",
    "import": "store name append id item customer time value item_table item_group",
    "rank leaderboard": "sides outcome scores label score groups by half_life out store",
    "rank consensus": "ranking ranks unranked groups rule out store",
    "rank fit": "ranks id label score lower_is_better max_error pick cover store name",
    "rank predict": "ranks id label score lower_is_better max_error pick cover out store",
    "rank explain": "ranks id label score lower_is_better method out store",
    "rank evaluate": "ranks id label score method max_error pick test out store",
    "rank compare": "method ranks id label score folds out store",
}
"""At most ten for each command that has many options, by their parameters' names."""

_UNTITLED = "Analysis"
_LAST_TOPICS = (
    "Describing transactions",
    "Describing rankings",
    "Input",
    "Output",
    "Store",
    "Resources",
    "Help",
)
"""The topics that many commands share. They follow a command's own."""


class CommandWithTopics(TyperCommand):
    """Typer prints topics in the order of the parameters, so this sorts them before it prints."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        group = ctx.parent.command.name if ctx.parent and ctx.parent.parent else ""
        if first := MOST_NEEDED.get(f"{group} {self.name}".strip(), "").split():
            for option in self.get_params(ctx):
                if isinstance(option, TyperOption):
                    option.rich_help_panel = _topic(option, first)
            self.params.sort(key=lambda parameter: _place(parameter, first))
        super().format_help(ctx, formatter)


def _topic(option: TyperOption, first: list[str]) -> str:
    if option.name in first:
        return FIRST_TOPIC
    return "Help" if option.name == "help" else option.rich_help_panel or _UNTITLED


def _place(parameter: Any, first: list[str]) -> tuple[int, int]:
    """Arguments keep their order, as it gives them their meaning."""
    if not isinstance(parameter, TyperOption):
        return 0, 0
    if parameter.name in first:
        return 1, first.index(parameter.name)
    topic = parameter.rich_help_panel
    return (3, _LAST_TOPICS.index(topic)) if topic in _LAST_TOPICS else (2, 0)
