"""The fast path for basket files whose items are all small plain integers, as in FIMI's.

It gives what ``delimited.split`` would, without making a string for each item.
"""

import numpy as np

from posetra.numerics.arrays import Ids

MOST_DIGITS = 7


def split_integers(chunk: bytes, delimiter: str) -> tuple[Ids, Ids] | None:
    """Whole lines as offsets and numbers, or None if any item is other than its number's text."""
    if delimiter.isdigit() or chunk.translate(None, b"0123456789\n" + delimiter.encode()):
        return None
    padded = b"\n" + chunk + b"0" * 8
    marks = np.flatnonzero(np.frombuffer(padded, np.uint8) - np.uint8(ord("0")) > 9)
    widths = np.diff(marks)
    if widths.max() > 1 + MOST_DIGITS:
        return None

    # Each cell is one little-endian word: the mark before it, its digits, and what follows.
    words = np.ndarray(len(chunk), "<u8", padded, strides=(1,))[marks[:-1]]
    first_two = words.astype(np.uint16)
    offsets = np.append(np.flatnonzero(first_two.astype(np.uint8) == ord("\n")), len(words))
    if (widths[first_two >> 8 == ord("0")] > 2).any():
        return None
    if widths.min() == 1:
        filled = widths > 1
        offsets -= np.flatnonzero(~filled).searchsorted(offsets)
        words, widths = words[filled], widths[filled]

    # Only the digits' values stay, at the top. They then add up in pairs, fours and eights.
    words &= np.uint64(0x0F0F0F0F0F0F0F00)
    widths *= -8
    widths += 64
    words <<= widths.view(np.uint64)
    for bits, scale, mask in ((8, 10, 0x00FF00FF00FF00FF), (16, 100, 0x0000FFFF0000FFFF)):
        words *= np.uint64(1 + (scale << bits))
        words >>= np.uint64(bits)
        words &= np.uint64(mask)
    words *= np.uint64(1 + (10_000 << 32))
    words >>= np.uint64(32)
    return offsets, words.view(np.int64)
