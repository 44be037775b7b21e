"""Keep the secrets in a store's address out of everything that is printed."""

import re
from collections.abc import Iterable
from urllib.parse import parse_qsl, unquote

from ...errors import shorten
from .errors import StoreError

_URL = re.compile(
    r"(?P<scheme>[\w+]+://)(?:[^@/?:]*(?::(?P<password>[^@/?]*))?@)?"
    r"(?P<rest>[^@?]*)(?:\?(?P<query>[^@]*))?"
)
_SECRET_OPTION = re.compile("pass|secret|token|key|properties", re.IGNORECASE)


def split_url(url: str) -> tuple[str, list[str]]:
    """The URL without its user, password and options, and the secrets that it held."""
    match = _URL.fullmatch(url)
    if match is None:
        # A driver would take a piece of the password for the host, and name it in an error.
        raise StoreError(
            "the store's address is not a URL: in a user name, password or option, "
            "write @ as %40, / as %2F and ? as %3F"
        )
    password = match["password"] or ""
    options = parse_qsl(match["query"] or "")
    secrets = [value for name, value in options if _SECRET_OPTION.search(name)]
    return match["scheme"] + match["rest"], [url, password, unquote(password), *secrets]


def describe(error: BaseException, secrets: Iterable[str]) -> str:
    """The first line of a driver's error. Later ones quote statements and users' data."""
    message = str(error)
    for secret in filter(None, secrets):
        message = message.replace(secret, "***")
    return shorten(message.strip().partition("\n")[0], 300) or type(error).__name__
