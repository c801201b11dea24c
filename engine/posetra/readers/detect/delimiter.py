"""Which character divides the cells of a text file.

DuckDB's sniffer is not used, because it drops ragged rows.
"""

import itertools
import re
from collections import Counter

from posetra.errors import InputError, excerpt
from posetra.readers.scan.text import File
from posetra.remedies import Remedy, flag

_QUOTED = re.compile(r'"[^"]*"')
_NUMBERS = re.compile(r"\s*[-+]?\d[\d.eE+-]*( +[-+]?\d[\d.eE+-]*)+\s*")
_BARE_COMMA = re.compile(r"(?<!\d),(?! )|,(?![ \d])|\d,\d+,")


def usual_delimiter(file: File) -> str:
    """The delimiter that the file's extension suggests."""
    return {"tsv": "\t", "tab": "\t", "dat": " "}.get(file.suffix, ",")


def detect_delimiter(file: File) -> str:
    """The delimiter that most lines use, from the first stretch of the file that shows any."""
    usual = usual_delimiter(file)
    for chunk in itertools.islice(file.chunks(), 16):
        text = chunk[:65536].decode(errors="ignore")
        if stated := re.match(r'"?sep=([,;\t|])"?\n', text):
            return stated[1]
        if not re.search(r"[\t;,| ]", text):
            text = "\n".join(re.findall(r"(?m)^[^\t;,| \n]*[\t;,| ].*", chunk.decode())[:1000])
        text = re.sub(
            r"(?m)^(@|```|~~~|# +[^\W\d]|[-+]*--[-+]*$).*|(?<=[,;])\t+(?![\t\n])",
            "",
            _QUOTED.sub("q", text),
        )
        if lines := [line.rstrip(" ") for line in text.split("\n") if line.strip()][:1000]:
            return _choose(lines, usual, file)
    return usual


def _choose(lines: list[str], usual: str, file: File) -> str:
    def share(delimiter: str) -> float:
        return sum(delimiter in line.strip() for line in lines) / len(lines)

    def steady(delimiter: str) -> bool:
        count, lines_with_it = Counter(line.count(delimiter) for line in lines).most_common(1)[0]
        return count > 0 and lines_with_it >= 0.8 * len(lines)

    # Beside tabs or semicolons, commas that are all followed by a space or lie in numbers are text.
    rivals = max(share("\t"), share(";")) > share(",") / 2
    if rivals and not any(_BARE_COMMA.search(line) for line in lines):
        lines = [line.replace(",", "") for line in lines]
    best, second = sorted("\t;,|", key=lambda mark: (steady(mark), share(mark)), reverse=True)[:2]
    numeric = sum(bool(_NUMBERS.fullmatch(line)) for line in lines) / len(lines)
    if numeric > share(best) or (usual == " " and share(" ") > 2 * share(best)):
        return " "
    if not share(best):
        prose = file.suffix in ("csv", "tsv", "tab") or any(" > " in line for line in lines)
        return " " if share(" ") and not prose else usual
    if file.suffix in ("tsv", "tab") and share("\t"):
        return "\t"
    if file.suffix == "csv" and best == "|" and not steady("|"):
        return second if share(second) else ","
    if not steady(best) and share(second) > share(best) / 2:
        raise InputError(
            f"{file.name} could be split at {best!r} or at {second!r}, as in {excerpt(lines[0])}. "
            f"Say which with {flag('delimiter')}.",
            *(Remedy(delimiter=mark.replace("\t", "tab")) for mark in (best, second)),
        )
    return best
