"""Keeps the secrets of URLs from the library, which so cannot put them in a manifest, a report or a message.

The library is given https://redacted-1@host/a.jsonl for https://user:password@host/a.jsonl?signature=x. The secrets
are put back for each request, also in the URLs that the library has derived from that one.
"""

import os
import re
import threading
from pathlib import Path
from urllib.parse import unquote

# A password may hold a slash, but digits and a slash are a port. In other schemes than HTTP, a bare name@ is no secret
# and a bare ? is a wildcard. After a URL may come #KEY or :WEIGHT, which are vocabc's own.
_URL = re.compile(
    r"""(?P<scheme> (?P<is_http>(?i:https?)(?=:))? (?(is_http)|[A-Za-z][\w+]+) ) ://?
        (?P<user> (?(is_http)[^/?]*@|(?!)) | [^/:?\[]*:(?!\d+[/?])[^@]*@(?:[^/?]*@)? )?
        (?P<address> .*? )
        (?P<query> \?(?(is_http)|[\w.-]+=)[^\#]*? )?
        (?P<rest> \#.* | :[\d.]+ )?""",
    re.VERBOSE | re.DOTALL,
)
_ARGUMENT = re.compile(r"(?P<flag>(?:--[\w-]+=)?@?)(?P<value>.*)", re.DOTALL)
_REDACTED = re.compile(r"(?P<scheme>[^:]+)://redacted-(?P<number>\d+)@(?P<address>.*)", re.DOTALL)

_secrets: list[tuple[str, str]] = []  # the user and the query of redacted-1, and so on
_lock = threading.Lock()


def is_url(text: str) -> bool:
    """As vocab_path_is_url. pathlib leaves one slash of the two."""
    return "://" in text or re.match(r"[a-z0-9+]{2,}:/", text) is not None


def normalize(url: str) -> str:
    """With two slashes after its scheme and none at its end. A store would take . and .. for the names of folders."""
    if not (parts := re.fullmatch(r"([\w+]+)://?([^/]*)(.*)", url, re.DOTALL)):
        return url
    scheme, host, path = parts.groups()
    names: list[str] = []
    for name in path.split("/")[1:]:
        if name == "..":
            del names[-1:]
        elif name != ".":
            names.append(name)
    return "/".join([f"{scheme.lower()}://{host}", *names]).rstrip("/")


def has_secrets(text: str) -> bool:
    url = _URL.fullmatch(text)
    return bool(url and not _REDACTED.fullmatch(text) and (url["user"] or url["query"]))


def redact(argument: str) -> str:
    """A path, a flag or a flag's value, as the library may see it."""
    flag, value = _ARGUMENT.fullmatch(argument).groups()  # type: ignore[union-attr]
    if value.startswith("file:///") and "*" not in value:
        return flag + unquote(value.removeprefix("file://"))
    if not (url := _URL.fullmatch(value)) or not has_secrets(value):
        return argument
    secrets = (url["user"] or "", url["query"] or "")
    with _lock:
        if secrets not in _secrets:
            _secrets.append(secrets)
    return f"{flag}{url['scheme']}://redacted-{_secrets.index(secrets) + 1}@{url['address']}{url['rest'] or ''}"


def reveal(url: str) -> str:
    if not (redacted := _REDACTED.fullmatch(url)):
        return url
    if not 0 < (number := int(redacted["number"])) <= len(_secrets):
        raise PermissionError("its secrets were left out of this name; give the URL as it was at first")
    user, query = _secrets[number - 1]
    return f"{redacted['scheme']}://{user}{redacted['address']}{query}"


class Url(str):
    """A URL that is safe to print. Its pickle has the secrets, which another process needs."""

    def __new__(cls, url: str) -> "Url":
        return super().__new__(cls, redact(url))

    def __reduce__(self) -> tuple[type["Url"], tuple[str]]:
        return Url, (reveal(str(self)),)


def absolute(path: str | os.PathLike[str]) -> Path | Url:
    """A name that holds in any working folder."""
    name = redact(os.fsdecode(path))
    return Url(name) if is_url(name) else Path(name).absolute()
