"""The passwords in a database's address, which must reach the database and nothing else."""

import re
from urllib.parse import quote, unquote_to_bytes

_IN_AUTHORITY = re.compile(
    r"""(?xs) (?P<user> ://?[^:/?]* ) :  # A Path has made one slash of the two.
    (?! \d+ (/[^@]*)? \?\w+= )  # A port, before parameters that hold an @.
    (?P<password> [^@]* (@ ((?!\?\w+=)[^@])* )* ) @  # People leave @ and / unescaped in it.
    """
)
_IN_PARAMETER = re.compile(
    r"""(?xi) (?<=[?&]) (?P<key> (\w*password|pwd)= )
    (?P<password> [^&]* (& (?!\w+=) [^&]+)* ) (?P<next> &? )  # And & too.
    """
)
_IN_KEYWORDS = re.compile(r"(?i)(^|[\s;])(password|pwd)\s*=\s*('(\\.|[^'])*'|[^\s;]*)")


def without_password(address: str) -> str:
    """An address that is safe to show and to store. Other text passes unchanged."""
    shown, found = _IN_PARAMETER.subn("", _IN_AUTHORITY.sub(r"\g<user>@", address, count=1))
    return _IN_KEYWORDS.sub("", shown.rstrip("?&") if found else shown)


def with_escaped_password(uri: str) -> str:
    """The URI with its passwords percent-encoded.

    A driver would take what follows a bare @ or / for the host, and quote it in its error.
    """

    def escaped(match: re.Match[str]) -> str:
        return quote(unquote_to_bytes(match["password"]), safe="")

    uri = _IN_AUTHORITY.sub(lambda match: f"{match['user']}:{escaped(match)}@", uri, count=1)
    return _IN_PARAMETER.sub(lambda match: match["key"] + escaped(match) + match["next"], uri)
