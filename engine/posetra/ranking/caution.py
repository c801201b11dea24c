"""Choosing a ranker's β from held-out rows, and saying why where it must abstain."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from posetra.errors import counted
from posetra.numerics.arrays import Floats, Ids, Mask
from posetra.numerics.intervals import USUAL_BETA
from posetra.ranking import calibration
from posetra.ranking.evidence import PairEvidence, stated_outcomes
from posetra.ranking.measures import Agreement
from posetra.ranking.neighbourhoods import Rows
from posetra.ranking.settings import Settings
from posetra.remedies import Remedy, flag
from posetra.tables.origin import Notice

DEFAULT_BETA = {"pairwise": USUAL_BETA, "dominance": 0.5}
"""Dominance adds up the widths of many intervals, so it is as cautious at a larger β."""
DEFAULT_ERROR = 0.1
"""The held-out error rate that ``auto`` keeps within, unless it is given a caution."""

ROWS_TO_ESTIMATE = 10
"""With fewer held-out rows no rate is reported: "100% of one row" would only mislead."""
_ROWS_TO_TELL = 20
"""With fewer held-out rows, one mistake decides whether the error is within ``DEFAULT_ERROR``."""
_FEW_UNITS = 30


class Caution(NamedTuple):
    """What the user asked for: a β, a maximum error, or neither for the default."""

    beta: float | None = None
    max_error: float | None = None


@dataclass(frozen=True)
class HeldOut:
    """Some training rows, each with the evidence that a fit without its unit gives for it."""

    rows: Rows
    evidence: PairEvidence
    units: Ids
    """A number for each row. Rows that share one were held out together."""
    unit_name: str
    """``row`` or ``group``."""
    rule: str
    compared: Mask

    @property
    def unit_count(self) -> int:
        """How many independent rows or groups there are."""
        return len(np.unique(self.units))

    def agreement(self, beta: float) -> Agreement:
        """How the comparisons that are stated at this β fare."""
        stated = stated_outcomes(self.evidence.order(beta, self.rule, self.compared))
        return Agreement.of(stated, self.rows.outcomes, self.rows.weights)

    def error_bound(self, beta: float) -> float:
        """An upper confidence bound on the error rate. A unit is one trial, whatever its weight."""
        return calibration.error_bound(*self._wrong_and_stated(beta, self.units))

    def padded_error(self, beta: float) -> float:
        """The error rate if one more unit were wholly wrong, or one more row if units are few."""
        few = self.unit_count < _ROWS_TO_TELL
        units = np.arange(len(self.rows)) if few else self.units
        return calibration.padded_error(*self._wrong_and_stated(beta, units))

    def _wrong_and_stated(self, beta: float, units: Ids) -> tuple[Floats, Floats]:
        found = self.agreement(beta)
        wrong, stated = found.wrong * found.weights, (found.right + found.wrong) * found.weights
        return np.bincount(units, wrong), np.bincount(units, stated)


@dataclass(frozen=True)
class ChosenCaution:
    """A model's β, with the error rate that it was chosen for, if any."""

    beta: float
    max_error: float | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    """Further columns for the summary."""
    notices: tuple[Notice, ...] = ()


def choose_caution(
    asked: Caution, settings: Settings, held_out: Callable[[], HeldOut]
) -> ChosenCaution:
    """The β that was given, or the largest that keeps the error rate. 0 abstains on everything.

    With neither, a published method takes ``DEFAULT_BETA``. ``auto`` starts there, and lowers it
    as far as ``DEFAULT_ERROR`` needs. ``held_out`` may refit, so it is called only where needed.
    """
    if asked.beta is not None:
        return ChosenCaution(float(asked.beta))
    if asked.max_error is not None:
        beta, bound = calibration.least_cautious(held_out().error_bound, asked.max_error)
        notices = () if beta else (_no_setting(held_out(), asked.max_error, bound),)
        facts = {"error_bound": bound if beta else None}
        return ChosenCaution(beta, asked.max_error, facts, notices)
    usual = DEFAULT_BETA[settings.chosen_rule]
    if settings.chosen_method != "auto":
        return ChosenCaution(usual)
    rows = held_out()
    if len(rows.rows) < _ROWS_TO_TELL:
        return ChosenCaution(usual, notices=(_unchecked(rows),))
    beta = calibration.least_cautious(rows.padded_error, DEFAULT_ERROR, at_most=usual)[0]
    return ChosenCaution(beta, DEFAULT_ERROR, notices=() if beta else (_too_noisy(rows, usual),))


def estimates(held_out: HeldOut, beta: float) -> tuple[dict[str, Any], list[Notice]]:
    """The held-out error rate and completeness at a β, and a notice if it states nothing."""
    found, told = held_out.agreement(beta), len(held_out.rows) >= ROWS_TO_ESTIMATE
    facts = {
        "estimated_error_rate": found.error_rate if told and found.completeness else None,
        "estimated_completeness": found.completeness if told else None,
    }
    return facts, [] if found.completeness else [_silent(held_out, beta)]


def _unchecked(held_out: HeldOut) -> Notice:
    text = (
        f"With {counted(len(held_out.rows), 'row')} to hold out, the error rate cannot be kept "
        f"within {DEFAULT_ERROR:.0%}: that takes {_ROWS_TO_TELL}. More may be wrong."
    )
    return Notice("error_unchecked", text)


def _too_noisy(held_out: HeldOut, usual: float) -> Notice:
    found, bound = held_out.agreement(usual), held_out.error_bound(usual)
    remedies, cause = [Remedy(complete=True)], "no pair is sure enough"
    if found.completeness:
        cause = (
            f"at a mild caution it would state {found.completeness:.0%} of the pairs, and "
            f"{found.error_rate:.0%} of those would be wrong"
        )
    if bound < 0.45:
        remedies.insert(0, Remedy(max_error=math.ceil(20 * bound) / 20))
    text = (
        f"Abstaining on every pair: the held-out rows do not show an error rate of "
        f"{DEFAULT_ERROR:.0%} or less; {cause}. Add rows or better features, or allow more with "
        f"{flag('max_error')}. Complete rankings and shortlists are not affected."
    )
    return Notice("abstains", text, *remedies)


def _silent(held_out: HeldOut, beta: float) -> Notice:
    cause = "the rankings are too noisy, or the features do not predict them"
    if held_out.unit_count < _FEW_UNITS:
        cause = f"{counted(held_out.unit_count, held_out.unit_name)} of evidence is too little"
    text = (
        f"Abstaining on every held-out row at β = {beta:.4g}: {cause}. Add rows or better "
        f"features, raise {flag('beta')}, or ask for a best guess with {flag('complete', True)}."
    )
    return Notice("abstains", text, Remedy(complete=True))


def _no_setting(held_out: HeldOut, max_error: float, best: float) -> Notice:
    units, noun = held_out.unit_count, held_out.unit_name
    needed = math.ceil(math.log(1 - calibration.CONFIDENCE) / math.log1p(-max_error))
    cause = f"the best that held-out rows support is {best:.0%}, so the rankings are too noisy"
    if units < needed:
        cause = f"that takes at least {needed} {noun}s, and the data have {units}"
    elif best > 0.4:
        cause = f"on {counted(units, noun)} held out, predictions are little better than chance"
    text = (
        f"Abstaining on everything: no setting shows an error rate of at most {max_error:.3g}; "
        f"{cause}. Add rows or better features, raise {flag('max_error')}, or set {flag('beta')}."
    )
    reachable = [Remedy(max_error=math.ceil(100 * best) / 100)] if best <= 0.4 else []
    return Notice("abstains", text, *reachable)
