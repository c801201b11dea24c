"""A message's flags as Python's keywords: ``--max-size 3`` becomes ``max_size=3``."""

import re

_QUOTED = r"""(?<!\w)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_CHOICES = (
    "size|lpc|lamp|westfall-young|forest|pairwise|dominance|last|basket|skip|baskets|lines|onehot"
    "|categorical|prefix|divides|subset|sql|tiles|tanimoto|cosine|tab|space|NA"
)
_VALUE = rf"{_QUOTED}|\d+(?:\.\d+)?(?![\w,]\w)|(?:{_CHOICES}|[A-Z]{{3,}})\b"
# A user's own text is quoted, and is matched first so that it stays as it is.
_FLAG = re.compile(rf"{_QUOTED}|(?<![\w-])--(?P<flag>[a-z][a-z-]*)(?: (?P<value>{_VALUE}))?")

_SWITCHES = (
    "all",
    "append",
    "complete",
    "direct",
    "header",
    "lower-is-better",
    "per-pair",
    "replace",
    "sequences",
)
_OTHERWISE = {
    "no-header": "header=False",
    "sql": "a DuckDB query",
    "store": "a Store",
    "spark": "Spark",
}


def with_keywords(message: str) -> str:
    """The message for someone who calls the library."""
    return _FLAG.sub(_keyword, message)


def _keyword(match: re.Match[str]) -> str:
    flag, value = match["flag"], match["value"]
    if flag is None:
        return match[0]
    if flag in _OTHERWISE:
        return _OTHERWISE[flag]
    keyword = flag.replace("-", "_")
    if flag in _SWITCHES:
        return f"{keyword}=True {value}" if value else f"{keyword}=True"
    if value is None:
        return f"`{keyword}`"
    is_literal = value[0] in "'\"0123456789" or (value.isupper() and value != "NA")
    return f"{keyword}={value}" if is_literal else f"{keyword}={value!r}"
