"""The options of ``LabelRanker`` and of the ``rank`` commands that learn from features."""

import functools
import math
from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal, get_args

from posetra.errors import InputError, check_choice
from posetra.options.declaring import Check, Option, Options, between, columns, whole
from posetra.options.shared import Alpha, Counts, Seed
from posetra.remedies import Remedy, flag

MethodName = Literal["auto", "lpc", "rpc", "lrt", "mallows", "plackett-luce", "forest"]
MetricName = Literal["euclidean", "manhattan", "chebyshev", "tanimoto", "cosine"]
RuleName = Literal["dominance", "pairwise"]
METHODS: tuple[str, ...] = get_args(MethodName)
METRICS: tuple[str, ...] = get_args(MetricName)

_METHOD = "Method"
_CAUTION = "Caution"
_SHORTLISTS = "Shortlists"
_TESTING = "Testing"

_WITH_NEIGHBOURS = ("lpc", "mallows", "plackett-luce")

_RADIUS = Option(
    "LPC's neighbourhood, in mean distances. By default chosen by leave-one-out.",
    between(0, math.inf, "[)"),
    topic=_METHOD,
)
_MAX_ERROR = Option(
    "The share of stated comparisons that may be wrong. By default auto keeps within 0.1.",
    between(0, 1, "()"),
    topic=_CAUTION,
)
_BETA = Option(
    "Instead of --max-error: the caution itself, from 1 (none) to 0.", between(0, 1), topic=_CAUTION
)
_MISSING = Option(
    "The chance that each label of each training row is removed.",
    between(0, 1, "[)"),
    topic=_TESTING,
)
_PICK = Option(
    "Shortlist the K labels with the least expected loss, or likeliest to hold the best.",
    whole(1),
    metavar="K",
    topic=_SHORTLISTS,
)
_COVER = Option(
    "Instead of --pick: the shortest lists that hold the best label in this share of queries.",
    between(0, 1, "()"),
    metavar="P",
    topic=_SHORTLISTS,
)

Rule = Annotated[
    RuleName | None,
    Option("By default dominance for lpc, and pairwise for the other methods.", topic=_CAUTION),
]
Radius = Annotated[float | None, _RADIUS]
Folds = Annotated[int, Option("The folds of the cross-validation.", whole(2), topic=_TESTING)]
Repeats = Annotated[int, Option("How many times to deal the folds.", whole(1), topic=_TESTING)]


def _repeated(option: Option) -> Option:
    """The same option, for a command that tries several values of it."""
    return Option(
        f"{option.help} May be repeated.",
        functools.partial(_check_each, option.check),
        metavar=option.metavar,
        topic=option.topic,
        many="repeated",
    )


def _check_each(check: Check | None, name: str, values: tuple[Any, ...]) -> None:
    for value in values:
        if check is not None:
            check(name, "None" if value is None else value)


def check_one_of(what: str, **given: object) -> None:
    """Refuse two options that both set ``what``."""
    first, second = given
    if given[first] is not None and given[second] is not None:
        raise InputError(
            f"{flag(first)} and {flag(second)} both set {what}. Give one of them.",
            Remedy(**{first: None}),
            Remedy(**{second: None}),
        )


@dataclass(frozen=True, kw_only=True)
class LearnerOptions(Options):
    """Which learner, and how its evidence becomes an order."""

    method: Annotated[
        MethodName, Option("With --radius, --k or --metric, auto means lpc.", topic=_METHOD)
    ] = "auto"
    k: Annotated[int | None, Option("Use the k nearest rows.", whole(1), topic=_METHOD)] = None
    metric: Annotated[MetricName, Option("The distance between rows.", topic=_METHOD)] = "euclidean"
    rule: Rule = None
    counts: Counts = "auto"
    seed: Seed = 0


@dataclass(frozen=True, kw_only=True)
class CautionOptions(Options):
    """One radius, and one caution."""

    radius: Radius = None
    beta: Annotated[float | None, _BETA] = None
    max_error: Annotated[float | None, _MAX_ERROR] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_one_of("the caution", beta=self.beta, max_error=self.max_error)


@dataclass(frozen=True, kw_only=True)
class RankerOptions(CautionOptions, LearnerOptions):
    """The options of ``rank fit`` and ``rank predict``."""

    pick: Annotated[int | None, _PICK] = None
    cover: Annotated[float | None, _COVER] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_one_of("a shortlist's length", pick=self.pick, cover=self.cover)
        check_one_of("the neighbourhood", k=self.k, radius=self.radius)
        if self.radius is not None and self.method not in ("auto", "lpc"):
            raise InputError(
                f"{self.method} has no radius. Leave it out, or use {flag('method', 'lpc')}.",
                Remedy(radius=None),
                Remedy(method="lpc"),
            )
        if self.shapes_neighbourhood and self.method not in ("auto", *_WITH_NEIGHBOURS):
            raise InputError(
                f"{self.method} takes neither {flag('k')} nor {flag('metric')}. Leave them out, "
                f"or use one of: {', '.join(_WITH_NEIGHBOURS)}.",
                Remedy(k=None, metric=None),
                Remedy(method="lpc"),
            )

    @property
    def shapes_neighbourhood(self) -> bool:
        """Whether an option says which rows are a query's neighbours."""
        return self.radius is not None or self.k is not None or self.metric != "euclidean"

    def changed(self, but: tuple[str, ...]) -> list[str]:
        """The names of the options that differ from their defaults, but for these."""
        defaults = {field.name: field.default for field in fields(self) if field.name not in but}
        return [name for name, default in defaults.items() if getattr(self, name) != default]


@dataclass(frozen=True, kw_only=True)
class ExplainRankerOptions(LearnerOptions):
    """The options of ``rank explain``."""

    radius: Radius = None
    query: Annotated[str | None, Option("Only this query: its id, or its row from 0.")] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rule is not None:
            raise InputError(
                f"An explanation is of complete rankings, so {flag('rule')} cannot apply. "
                "Leave it out.",
                Remedy(rule=None),
            )


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(Options):
    """The options of ``evaluate`` beside the learner's: the settings to try, and the folds."""

    radius: Annotated[tuple[float, ...], _repeated(_RADIUS)] = ()
    beta: Annotated[tuple[float, ...], _repeated(_BETA)] = ()
    max_error: Annotated[tuple[float, ...], _repeated(_MAX_ERROR)] = ()
    missing: Annotated[tuple[float, ...], _repeated(_MISSING)] = ()
    pick: Annotated[tuple[int, ...], _repeated(_PICK)] = ()
    cover: Annotated[tuple[float, ...], _repeated(_COVER)] = ()
    by: Annotated[
        tuple[str, ...], columns("Also measure each value of this column.", topic=_TESTING)
    ] = ()
    folds: Folds = 10
    repeats: Repeats = 1


@dataclass(frozen=True, kw_only=True)
class CompareOptions(CautionOptions):
    """The options of ``compare``."""

    method: Annotated[
        tuple[str, ...],
        _repeated(
            Option(
                "By default lpc, rpc, lrt and auto.",
                functools.partial(check_choice, choices=METHODS),
                topic=_METHOD,
            )
        ),
    ] = ()
    rule: Rule = None
    missing: Annotated[float, _MISSING] = 0.0
    folds: Folds = 10
    repeats: Repeats = 1
    alpha: Alpha = 0.05
    seed: Seed = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.methods) < 2:
            raise InputError(
                f"A comparison needs two methods. Give {flag('method')} once for each.",
                Remedy(method=[*self.methods, "lpc" if "auto" in self.methods else "auto"]),
            )
        if self.radius is not None and "lpc" not in self.methods:
            raise InputError(
                f"Only lpc has a radius. Leave it out, or add {flag('method', 'lpc')}.",
                Remedy(radius=None),
                Remedy(method=[*self.methods, "lpc"]),
            )

    @property
    def methods(self) -> list[str]:
        """The methods to compare, each once."""
        return list(dict.fromkeys(self.method or ("lpc", "rpc", "lrt", "auto")))
