"""Drafts of any version for an app's browser tests, as Playwright's storageState."""

import re
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from .. import codec, pointers, values
from ..chain import Chain
from ..errors import InvalidValueError, PortingValidationError
from ..project import Project, ProjectError, find_fixtures, run_step
from ..project.fixtures import read_json
from ..stamps import Field, Stamp

Version = int | Literal["current", "too-old", "too-new"]

_DEFAULT_PORTS = {"http": 80, "https": 443}


class Drafts:
    """Each `add_` method puts one text under a key of localStorage, and returns the same object."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.texts: dict[str, str] = {}

    def add_text(self, key: str, text: str) -> Self:
        """Add a text exactly as it is, which is the way to plant a corrupt or invalid draft."""
        self.texts[key] = text
        return self

    def add_document(
        self,
        key: str,
        domain: str,
        document: Any,
        version: Version = "current",
        *,
        at: str = "",
        wrapper: Any = None,
    ) -> Self:
        """Add a document with the stamp of `version`.

        With `at`, it is put at that pointer in `wrapper`, as JSON text if a text is there now.
        """
        chain = self._project.chain(domain)
        number = _number(chain, version)
        stamp = _stamp_reaching(chain.stamp, number)
        try:
            document = values.copy(document)
            stamp.write(document, number)
            text = codec.dumps(_embed(stamp.wrap(document, number), at, wrapper))
        except InvalidValueError as error:
            raise PortingValidationError(domain, stamp.label(number), [error.violation]) from None
        is_supported = chain.min_supported_version <= number <= chain.current_version
        if is_supported and (violations := chain.schema_of(number).errors(document)):
            raise PortingValidationError(domain, stamp.label(number), violations)
        return self.add_text(key, text)

    def add_fixture(
        self,
        key: str,
        domain: str,
        name: str,
        version: Version | None = None,
        *,
        at: str = "",
        wrapper: Any = None,
    ) -> Self:
        """Add the `before` of a fixture such as "v0/typical", ported to `version` if given."""
        chain = self._project.chain(domain)
        known = {f"v{found.version}/{found.name}": found for found in find_fixtures(chain)}
        if name not in known:
            raise ProjectError(
                f"{domain} has no fixture {name}: it has {', '.join(known) or 'none'}"
            )
        fixture = known[name]
        number = fixture.version if version is None else _number(chain, version)
        if chain.min_supported_version <= number < fixture.version:
            raise ProjectError(f"{name} cannot go back to version {number}: use a fixture of that")
        document = read_json(fixture.before)
        for step in range(fixture.version, min(number, chain.current_version)):
            document = run_step(chain, step, document, fixture.before).document
        return self.add_document(key, domain, document, number, at=at, wrapper=wrapper)

    def storage_state(self, origin: str, base: Any = None) -> dict[str, Any]:
        """The value for `new_context(storage_state=...)`. It keeps all else that `base` has."""
        origin = _origin(origin)
        try:
            state = {"cookies": [], "origins": [], **values.copy({} if base is None else base)}
            entry = next((found for found in state["origins"] if found["origin"] == origin), None)
            if entry is None:
                state["origins"].append(entry := {"origin": origin})
            texts = {item["name"]: item["value"] for item in entry.get("localStorage", ())}
        except (AttributeError, KeyError, TypeError):
            raise ProjectError("the state to add to is not a Playwright storageState") from None
        items = (texts | self.texts).items()
        entry["localStorage"] = [{"name": key, "value": text} for key, text in items]
        return state


def _number(chain: Chain, version: Version) -> int:
    floor, current = chain.min_supported_version, chain.current_version
    if version == "too-old" and floor == 0:
        raise ProjectError(f"no draft of {chain.id} is too old: it has retired no version")
    number = {"current": current, "too-old": floor - 1, "too-new": current + 1}.get(
        str(version), version
    )
    if type(number) is not int or number < 0:
        raise ProjectError(
            f"{version!r} is no version: give a whole number from 0, current, too-old or too-new"
        )
    return number


def _stamp_reaching(stamp: Stamp, version: int) -> Stamp:
    """Past the last label, a version is spelled by counting on in that label's last number."""
    if not isinstance(stamp, Field) or stamp.labels is None or version < len(stamp.labels):
        return stamp
    described = stamp.to_json()
    # After a range of labels, the first later one is the range's limit.
    limit = described.get("below", {}).get(str(len(stamp.labels) - 1))
    *leading, last = limit or described["labels"][-1]

    def later(by: int) -> tuple[Any, ...]:
        if isinstance(last, str):
            return (*leading, re.sub(r"\d+(?=\D*$)", lambda found: str(int(found[0]) + by), last))
        return (*leading, last + by)

    first = 0 if limit else 1
    added = map(later, range(first, first + version - len(stamp.labels) + 1))
    return Field(*stamp.pointers, missing=stamp.missing, labels=[*stamp.labels, *added])


def _embed(stored: Any, at: str, wrapper: Any) -> Any:
    if not at:
        if wrapper is not None:
            raise ProjectError("a wrapper needs `at`, the pointer to the document in it")
        return stored
    path = pointers.split(at)
    root = parent = values.copy({} if wrapper is None else wrapper)
    for token in path:
        if isinstance(parent, dict):
            parent.setdefault(token, {})
        parent = pointers.get(parent, (token,))
    if parent is pointers.ABSENT:
        raise ProjectError(f"the wrapper has no place for a document at {at}")
    return pointers.replace(root, path, codec.dumps(stored) if isinstance(parent, str) else stored)


def _origin(url: str) -> str:
    """Spell an origin as a browser does."""
    try:
        parts = urlsplit(url)
        if parts.hostname and parts.scheme in _DEFAULT_PORTS:
            host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
            is_default = parts.port in (None, _DEFAULT_PORTS[parts.scheme])
            return f"{parts.scheme}://{host}" + ("" if is_default else f":{parts.port}")
    except ValueError:
        pass
    raise ProjectError(f"{url!r} is no origin: give one such as http://localhost:5173")
