"""The passwords in a database's address, which must reach the database and nothing else."""

import re
from urllib.parse import quote, unquote_to_bytes

_SETTING = r"""(?: user | \w*password | pwd | passfile | host(?:addr)? | port | dbname | options
    | service | replication | \w*application_name | \w+_timeout | client_encoding | keepalives\w*
    | (?:ssl|gss|krb|require|scram_|oauth_)\w* | channel_binding | target_session_attrs
    | load_balance_hosts | \w+_protocol_version ) = """
"""A parameter that libpq knows. Anything else that looks like one may be part of a password."""
_IN_AUTHORITY = re.compile(
    rf"""(?xs) (?P<user> ://?[^:/?]* ) :  # A Path has made one slash of the two.
    (?! \d+ (?=[/?]) [^@]* [?&]{_SETTING} )  # A port, before parameters that hold an @.
    (?P<password> [^@]* (@ ((?![?&]{_SETTING})[^@])* )* ) @  # People leave @ and / unescaped.
    """
)
_IN_PARAMETER = re.compile(
    rf"""(?xi) (?<=[?&]) (?P<key> (\w*password|pwd)= )
    (?P<password> [^&]* (& (?!{_SETTING}) [^&]+)* ) (?P<next> &? )  # And & too.
    """
)
_IN_KEYWORDS = re.compile(r"(?i)(^|[\s;])(password|pwd)\s*=\s*('(\\.|[^'])*'|[^\s;]*)")
_QUOTED_OR_URI = re.compile(r"""'(?:[^']|'')*'|"[^"]*"|\b\w+://\S+""")


def without_password(address: str) -> str:
    """An address that is safe to show and to store. Other text passes unchanged."""
    shown, found = _IN_PARAMETER.subn("", _IN_AUTHORITY.sub(r"\g<user>@", address, count=1))
    return _IN_KEYWORDS.sub("", shown.rstrip("?&") if found else shown)


def without_quoted_passwords(text: str) -> str:
    """A query or a message in which each address has lost its password.

    Only URIs and what stands in quotes can be one, so ``WHERE password = 'x'`` passes unchanged.
    """
    return _QUOTED_OR_URI.sub(lambda match: _shown(match[0]), text)


def _shown(word: str) -> str:
    """A URI, or text in SQL's quotes, without any password."""
    if (mark := word[0]) not in "'\"":
        return without_password(word)
    return mark + without_password(_unquoted(word)).replace(mark, 2 * mark) + mark


def _unquoted(word: str) -> str:
    return word[1:-1].replace(2 * word[0], word[0]) if word[0] in "'\"" else word


def error_about(query: str, error: object) -> str:
    """What a database says of a query, without any password that the query holds."""
    reason = str(error)
    for word in (word for word in _QUOTED_OR_URI.findall(query) if _shown(word) != word):
        # The line that it quotes may be cut off in the middle of an address.
        reason = re.split(r"\s*LINE \d+:", reason)[0].replace(word, _shown(word))
        reason = without_password(reason.replace(_unquoted(word), _unquoted(_shown(word))))
    return reason


def has_unclear_host(uri: str) -> bool:
    """Whether the password could also be a host or a port with a mistyped parameter after it."""
    match = _IN_AUTHORITY.search(uri)
    return bool(match and re.search(r"(?s)(^\d+(/.*)?|@.*)\?[\w-]+=", match["password"]))


def with_escaped_password(uri: str) -> str:
    """The URI with its passwords percent-encoded.

    A driver would take what follows a bare @ or / for the host, and quote it in its error.
    """

    def escaped(match: re.Match[str]) -> str:
        return quote(unquote_to_bytes(match["password"]), safe="")

    uri = _IN_AUTHORITY.sub(lambda match: f"{match['user']}:{escaped(match)}@", uri, count=1)
    return _IN_PARAMETER.sub(lambda match: match["key"] + escaped(match) + match["next"], uri)
