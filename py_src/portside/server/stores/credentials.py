"""Keep the secrets in a store's address out of everything that is printed."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from ...errors import shorten
from .errors import StoreError

_URL = re.compile(
    r"(?P<scheme>[\w+]+://)(?:(?P<user>[^@/?:]*)(?::(?P<password>[^@/?]*))?@)?"
    r"(?P<rest>[^@?]*)(?:\?(?P<query>[^@]*))?"
)
_SECRET_OPTION = re.compile("pass|secret|token|key|properties", re.IGNORECASE)
_NOT_A_URL = (
    "the store's address is not a URL that can be read: check the names of its options, and in a "
    "user name, password or option write @ as %40, / as %2F, ? as %3F and & as %26"
)


class Url(NamedTuple):
    name: str
    """The URL without its user, password and options."""
    secrets: tuple[str, ...]
    user: str
    password: str
    options: list[tuple[str, str]]


def split_url(url: str, is_option: Callable[[str, str], bool] = lambda name, value: True) -> Url:
    """`is_option` tells whether the driver takes an option with this name and value."""
    match = _URL.fullmatch(url)
    if match is None:
        # A driver would take a piece of the password for the host, and name it in an error.
        raise StoreError(_NOT_A_URL)
    password, query = match["password"] or "", match["query"] or ""
    secrets = [url, password, unquote(password)]
    follows_a_secret = False
    for name, value in parse_qsl(query, keep_blank_values=True):
        # This may be the rest of a password with an & in it, which a driver's error would quote.
        if follows_a_secret and not (value and is_option(name, value)):
            raise StoreError(_NOT_A_URL)
        if _SECRET_OPTION.search(name):
            secrets.append(value)
            follows_a_secret = True
    name = match["scheme"] + match["rest"]
    return Url(name, tuple(secrets), match["user"] or "", password, parse_qsl(query))


def describe(error: BaseException, secrets: Iterable[str]) -> str:
    """The first line of a driver's error. Later ones quote statements and users' data."""
    message = str(error)
    for secret in filter(None, secrets):
        message = message.replace(secret, "***")
    return shorten(message.strip().partition("\n")[0], 300) or type(error).__name__
