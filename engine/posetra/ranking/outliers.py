"""Pulling in the few values that lie absurdly far from all others, such as -1e300 for "failed".

One such value would outweigh every other in a mean, and squeeze every other into one point on a
scale. Pulled in, it is still the most extreme value, and the others keep their meaning.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from posetra.errors import listing
from posetra.numerics.arrays import Floats
from posetra.tables.columns import floats, to_numpy
from posetra.tables.origin import Notice
from posetra.tables.rankings import Rankings

_FAR_FEATURE = 1e6
"""Trees work in float32, and cannot tell values apart within a millionth of a feature's range."""
_CODES = 3
"""Outliers are codes or slips, so they take at most this many values, unless they are absurd."""
_ABSURD = 1e30
_ROUNDING = 1e-9
_LARGEST = 1e300
"""No value stays larger than this, so that sums and differences of them are finite."""


def pulled_in(values: Floats, far: float) -> Floats:
    """The values, of any shape, with the outliers moved towards the median. NaN stays NaN.

    The k values farthest from the median are outliers if each is over ``far`` × k² times as far
    from it as all the others. So the more of them there are, the likelier they are meant, as the
    penalties for timeouts are. They are moved to k + 1 times the others' greatest distance.
    """
    values = np.clip(values, -_LARGEST, _LARGEST)
    known = values[~np.isnan(values)]
    if not len(known):
        return values
    median = np.quantile(known, 0.5, method="lower")
    distance = np.sort(np.abs(known - median))[len(known) // 2 :]
    beyond = np.arange(len(distance) - 1, 0, -1, dtype=np.float64)
    near, next_out = distance[:-1], distance[1:]
    # Values that differ from the median only by rounding say nothing of the others' spread.
    spread = near > _ROUNDING * np.maximum(abs(median), np.minimum(next_out, 1))
    few = next_out >= min(np.unique(distance)[-_CODES:][0], _ABSURD)
    jumps = spread & few & (next_out / (far * beyond**2) > near)
    if not jumps.any():
        return values
    first = jumps.argmax()
    reach = (beyond[first] + 1) * distance[first]
    return np.clip(values, median - reach, median + reach)


def without_wild_features(rankings: Rankings) -> Rankings:
    """The rankings with the outliers of each numeric feature pulled in, and a notice if any is."""
    features, changed = rankings.features, []
    for at, field in enumerate(features.schema):
        if not (pa.types.is_floating(field.type) and _may_be_wild(to_numpy(features[at]))):
            continue
        given = to_numpy(features[at])
        if not np.array_equal(given, tamed := pulled_in(given, _FAR_FEATURE), equal_nan=True):
            features = features.set_column(at, field.name, floats(tamed))
            changed.append(field.name)
    if not changed:
        return rankings
    text = (
        f"A few values of {listing(changed)} lie over a million times as far out as the others. "
        "They are learned as just beyond the others. If they stand for no value, empty those cells."
    )
    origin = rankings.origin.noting(Notice("wild_features", text))
    return replace(rankings, features=features, origin=origin)


def _may_be_wild(values: Floats) -> bool:
    """A quick test that spares most columns a sort: is the range vast beside a sample's middle?"""
    sample = np.sort(values[:: len(values) // 1000 + 1])
    sample = sample[~np.isnan(sample)]
    if not len(sample):
        return True
    middle = sample[len(sample) * 3 // 4] / 2 - sample[len(sample) // 4] / 2
    return bool((np.nanmax(values) / 2 - np.nanmin(values) / 2) / (_FAR_FEATURE / 10) > middle)
