"""Single values as short text."""

import math
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal

_INVISIBLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    """Text with its control characters spelled out, so that it cannot steer a terminal."""
    return _INVISIBLE.sub(lambda match: ascii(match[0])[1:-1], text)


def shortened(text: str, most: int) -> str:
    """At most this many characters."""
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def distinct_labels(names: Iterable[str], most: int) -> dict[str, str]:
    """Each name in at most ``most`` characters, such that different names stay different.

    Names that would be cut alike keep their start, and the words from where they first differ.
    """
    short = {name: shortened(name, most) for name in names}
    alike: dict[str, list[str]] = defaultdict(list)
    for name, text in short.items():
        alike[text].append(name)
    for group in (group for group in alike.values() if len(group) > 1):
        shared = os.path.commonprefix(group)  # noqa: RUF071 (these are not paths)
        word = shared.rfind(" ") + 1
        start = word if len(shared) - word < most // 3 else max(len(shared) - 3, 0)
        for name in group:
            tail = shortened(name[start:], most - most // 3)
            short[name] = shortened(name, most - len(tail)) + tail
    seen: Counter[str] = Counter()
    for name, text in short.items():
        seen[text] += 1
        if seen[text] > 1:
            number = f" ({seen[text]})"
            short[name] = shortened(text, most - len(number)) + number
    return short


def itemset(items: Sequence[str], joiner: str = " + ") -> str:
    """Items on one line."""
    return joiner.join(f"“{item}”" if joiner in item else item for item in items) or "(none)"


def in_words(parts: Sequence[str], last_word: str = "and", most: int | None = None) -> str:
    """'a, b and c'. Of more than ``most`` parts, the last are counted: 'a, b and 5 others'."""
    if most is not None and len(parts) > most:
        parts = [*parts[: most - 1], f"{len(parts) - most + 1} others"]
    joint = ", then " if last_word == "then" else f" {last_word} "
    return joint.join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def p_value(log10_p: float | None) -> str:
    """A p-value from its logarithm."""
    if log10_p is None:
        return ""
    if log10_p < -300:
        return "< 1e-300"
    if log10_p >= -3:
        return f"{10**log10_p:.2g}"
    exponent = math.floor(log10_p + 0.0022)  # So that 9.96 becomes 1.0, not 10.0.
    return f"{10 ** (log10_p - exponent):.1f}e{exponent}"


def number(value: float | None, form: str = "") -> str:
    """A float in a format, or else to about three digits."""
    if value is None or math.isnan(value):
        return ""
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    return format(value + 0.0, form or (",.0f" if 1000 <= abs(value) < 1e15 else ".4g"))


def percent(share: float) -> str:
    """A share, in enough digits that a small one is not 0% and a large one not 100%."""
    if 0.995 <= share < 1:
        return f"{min(share, 0.999):.1%}"
    if 0 < share < 1e-4:
        return "under 0.01%"
    return f"{100 * share:.2g}%" if 0 < share < 0.1 else f"{share:.0%}"


def cell(value: object) -> str:
    """Any value of a table."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return number(value)
    if isinstance(value, list):
        return ", ".join(map(cell, value))
    return "" if value is None else format(value, "f") if isinstance(value, Decimal) else str(value)
