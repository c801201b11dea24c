"""The ``Design``: what a test holds fixed, what its independent units are, and why."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self

import pyarrow as pa

from posetra.tables.times import Calendar


class Period(NamedTuple):
    """The stretch of time within which baskets are compared."""

    name: str
    """In the plural, such as ``weeks``."""
    days: int


@dataclass(frozen=True, kw_only=True)
class Design:
    """Columns go by the names of the log's attributes. ``Design()`` is the plain test."""

    adjust: Literal["auto", "size", "none"] = "none"
    """The option that it was chosen under."""
    size: bool = False
    """Whether baskets are compared at like size."""
    size_free_too: bool = False
    """Whether a finding must also hold with size left free, since holding it may invent links."""

    customer: str | None = None
    customers_as: Literal["units", "strata"] = "units"
    """Many customers are the independent ``units``, and a finding holds for customers in general.

    Few customers are ``strata``, and a finding is about these customers.
    """
    one_offs: int = 0
    """The number of anonymous and one-time baskets, if these are compared among themselves."""
    regulars: pa.Array | None = field(default=None, compare=False, repr=False)
    """The customers who get a stratum of their own, where the one-off baskets share another."""

    by: tuple[str, ...] = ()
    """The columns that the user named."""
    time: str | None = None
    period: Period | None = None
    times_of_day: bool = False
    """Whether baskets must also share their two hours of the day."""
    calendar: Calendar = field(default_factory=Calendar)
    """How to read ``time``."""
    place: str | None = None
    serial: bool = False
    """Whether the rows are consecutive moments of one recording, and so not independent."""

    reasons: Mapping[str, str] = field(default_factory=dict, compare=False)
    """For ``size``, ``habits``, ``time`` and ``place``, a sentence on why it is held or is not."""

    @property
    def customers_are_units(self) -> bool:
        """Whether the test counts customers as its witnesses, and not baskets."""
        return self.customer is not None and self.customers_as == "units"

    @property
    def held(self) -> tuple[str, ...]:
        """What is held fixed, in the order in which a ladder adds it."""
        parts = {
            "size": self.size,
            "habits": self.customer,
            "time": self.time,
            "place": self.place,
            "by": self.by,
        }
        return tuple(part for part, is_held in parts.items() if is_held)

    def holding(self, parts: tuple[str, ...]) -> Self:
        """The same design, but that it holds only these parts of ``held``."""
        return replace(
            self,
            size=self.size and "size" in parts,
            size_free_too=False,
            customer=self.customer if "habits" in parts else None,
            time=self.time if "time" in parts else None,
            place=self.place if "place" in parts else None,
            by=self.by if "by" in parts else (),
        )

    def facts(self) -> dict[str, object]:
        """What a result's summary says of the design."""
        facts: dict[str, object] = {
            "by": ",".join(self.by) or None,
            "adjust": "size" if self.size and self.adjust != "none" else None,
            "customer": self.customer,
        }
        if self.adjust == "auto":
            facts |= {
                "held_fixed": pa.scalar(self.held, pa.list_(pa.string())),
                "customers_as": self.customers_as if self.customer else None,
                "one_off_baskets": self.one_offs,
                "time": self.time,
                "period": self.period.name if self.period else None,
                "times_of_day": self.times_of_day,
                "place": self.place,
                "reasons": pa.scalar([*self.reasons.values()], pa.list_(pa.string())),
            }
        return facts | ({"serial": True} if self.serial else {})
