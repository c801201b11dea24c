"""The fast path for basket files whose items are all small plain integers, as in FIMI's.

It gives what ``delimited.split`` would, without making a string for each item.
"""

import numpy as np

from posetra.order.arrays import Array

MOST_DIGITS = 7

_DIGIT_BITS = np.array([0x0F0F0F0F0F0F0F0F >> 8 * (8 - n) << 8 * (8 - n) for n in range(8)], "u8")
_LEAST = np.array([0, 0, *(10**n for n in range(1, MOST_DIGITS))], dtype=np.int64)


def split_integers(chunk: bytes, delimiter: str) -> tuple[Array, Array] | None:
    """Whole lines as offsets and numbers, or None if any item is other than its number's text."""
    if delimiter.isdigit() or chunk.translate(None, b"0123456789\n" + delimiter.encode()):
        return None
    padded = b"0" * 8 + chunk
    text = np.frombuffer(padded, np.uint8)[8:]
    ends = np.flatnonzero((text == ord(delimiter)) | (text == ord("\n")))
    lengths = ends.copy()
    lengths[1:] -= ends[:-1]
    lengths[1:] -= 1
    if lengths.max() > MOST_DIGITS:
        return None
    offsets = np.append(0, np.flatnonzero(text.take(ends) == ord("\n")) + 1)
    if not lengths.all():
        filled = lengths > 0
        offsets -= np.flatnonzero(~filled).searchsorted(offsets)
        ends, lengths = ends[filled], lengths[filled]

    # The eight bytes before each end are one word. Its digits add up in pairs, fours and eights.
    words = np.ndarray(len(text), "<u8", padded, strides=(1,))[ends]
    words &= _DIGIT_BITS.take(lengths)
    for bits, scale, mask in (
        (8, 10, 0x00FF00FF00FF00FF),
        (16, 100, 0x0000FFFF0000FFFF),
        (32, 10_000, 0xFFFFFFFF),
    ):
        words *= np.uint64(1 + (scale << bits))
        words >>= np.uint64(bits)
        words &= np.uint64(mask)
    numbers = words.view(np.int64)
    return None if (numbers < _LEAST.take(lengths)).any() else (offsets, numbers)
