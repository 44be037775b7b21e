"""What MongoDB and Cosmos DB share: the document is the whole record, or is in one field."""

import threading
from abc import abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from copy import copy
from typing import Any

from ... import codec, values
from ...errors import InvalidValueError
from .errors import RejectedError
from .lease import lease
from .store import Content, Fields, Record, Store, Unreadable, without_live

ROUNDED = "the document has a number with more digits than this database keeps"
_connecting = threading.Lock()


class SharedClient:
    """A driver's client, which a store shares with its siblings. It is made on first use."""

    def __init__(self, connect: Callable[[], Any] | None, apps_own: Any = None) -> None:
        self._connect, self._apps_own = connect, apps_own

    def get(self) -> Any:
        if self._connect is None:
            return self._apps_own
        with _connecting:
            if "_live_client" not in vars(self):
                self._live_client = self._connect()
            return self._live_client

    def close(self) -> None:
        if client := vars(self).pop("_live_client", None):
            client.close()

    def __getstate__(self) -> dict[str, Any]:
        if self._connect is None:
            raise TypeError("the app's own client cannot be shared with another process")
        return without_live(self)


class ObjectStore(Store):
    keeps_text = False
    _system_fields: tuple[str, ...]
    """The database's own fields, which porters and hooks never see."""

    def __init__(
        self, client: SharedClient, location: str, collection: str, field: str | None, create: bool
    ) -> None:
        self._client, self._location = client, location
        self._describe(collection, field)
        if create:
            self.ensure()

    def _describe(self, collection: str, field: str | None) -> None:
        self._collection, self.field = collection, field
        self.target = ".".join(filter(None, (collection, field)))
        self.name = f"{self._location}#{self.target}"

    def close(self) -> None:
        self._client.close()

    def lock(self, name: str) -> AbstractContextManager[object]:
        return lease(self, name)

    def sibling(self, name: str) -> Store:
        # It is kept, so that what it has learnt about its collection is not asked for again.
        siblings: dict[str, ObjectStore] = vars(self).setdefault("_live_siblings", {})
        if name not in siblings:
            sibling = copy(self)
            sibling._describe(f"portside_{name}", "doc")
            siblings[name] = sibling
        return siblings[name]

    def content_of(self, record: Record) -> Content:
        """JSON text cannot tell all of a database's values apart, so the value itself is kept."""
        value = self._own_fields(record.token) if self.field is None else record.token[self.field]
        return value if type(value) is str else self._freeze(value)

    def _freeze(self, value: Any) -> dict[str, Any]:
        return {"value": value}

    def _thaw(self, content: dict[str, Any]) -> Any:
        return content["value"]

    def text_of(self, content: Content) -> str | bytes:
        if isinstance(content, dict):
            return codec.dumps(self._to_json(self._thaw(content)))
        return content

    def _to_json(self, value: Any) -> Any:
        return value

    @abstractmethod
    def _from_json(self, value: Any, previous: Any) -> Any:
        """The value to store in place of `previous`."""

    def _own_fields(self, item: Fields) -> dict[str, Any]:
        return {name: value for name, value in item.items() if name not in self._system_fields}

    def _record(self, key: Any, item: dict[str, Any], token: Any) -> Record:
        fields = self._own_fields(item)
        if self.field is None:
            return Record(key, self._text(fields), {}, key, token)
        if self.field not in fields:
            return Record(key, Unreadable(f"has no field {self.field!r}"), fields, key, token)
        value = fields.pop(self.field)
        return Record(key, value if type(value) is str else self._text(value), fields, key, token)

    def _text(self, value: Any) -> str | Unreadable:
        try:
            return codec.dumps(self._to_json(value))
        except (InvalidValueError, RecursionError, ValueError) as error:
            return Unreadable(f"cannot be read as JSON ({error})")

    def _value(self, text: Content, previous: Any) -> Any:
        if isinstance(text, dict):
            return self._thaw(text)
        if type(previous) is str:
            return codec.decode(text)
        value = codec.loads(codec.decode(text))
        if values.holds_exact_number(value):
            raise RejectedError(ROUNDED)
        return self._from_json(value, previous)

    def _item(
        self, previous: dict[str, Any], text: Content, fields: Fields | None
    ) -> dict[str, Any]:
        """The record to write in place of `previous`. A string stays a string."""
        system = {name: previous[name] for name in self._system_fields if name in previous}
        if self.field is None:
            if fields:
                raise RejectedError("the document is the whole record, so it has no other fields")
            document = self._value(text, previous)
            if not isinstance(document, dict) or document.keys() & self._system_fields:
                names = ", ".join(self._system_fields)
                raise RejectedError(f"a whole record must be an object, without {names}")
            return {**system, **document}
        new = self._value(text, previous.get(self.field, ""))
        if fields is None:
            return {**previous, self.field: new}
        item = {**fields, **system, self.field: new}
        return {**{name: item[name] for name in previous if name in item}, **item}
