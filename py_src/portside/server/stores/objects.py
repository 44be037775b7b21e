"""What MongoDB and Cosmos DB share: the document is the whole record, or is in one field."""

import json
from contextlib import AbstractContextManager
from typing import Any

from ... import codec
from ...errors import InvalidValueError
from .errors import RejectedError
from .lease import lease
from .store import Fields, Record, Store, Unreadable


class ObjectStore(Store):
    keeps_text = False
    _system_fields: tuple[str, ...]
    """The store's own, which porters and hooks never see."""

    def __init__(self, location: str, collection: str, field: str | None, create: bool) -> None:
        self._location = location
        self._describe(collection, field)
        if create:
            self.ensure()

    def _describe(self, collection: str, field: str | None) -> None:
        self._collection, self.field = collection, field
        self.target = ".".join(filter(None, (collection, field)))
        self.name = f"{self._location}#{self.target}"

    def close(self) -> None:
        if client := vars(self).pop("_live_client", None):
            client.close()

    def lock(self, name: str) -> AbstractContextManager[object]:
        return lease(self, name)

    def _to_json(self, value: Any) -> Any:
        return value

    def _from_json(self, value: Any, previous: Any) -> Any:
        return value

    def _record(self, key: Any, item: dict[str, Any], token: Any) -> Record:
        fields = {name: value for name, value in item.items() if name not in self._system_fields}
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

    def _item(
        self, previous: dict[str, Any], text: str | bytes, fields: Fields | None
    ) -> dict[str, Any]:
        """The record to write in place of `previous`. A string stays a string."""
        system = {name: previous[name] for name in self._system_fields if name in previous}
        if self.field is None:
            if fields:
                raise RejectedError("the document is the whole record, so it has no other fields")
            document = self._from_json(json.loads(text), previous)
            if not isinstance(document, dict) or document.keys() & self._system_fields:
                names = ", ".join(self._system_fields)
                raise RejectedError(f"a whole record must be an object, without {names}")
            return {**system, **document}
        old = previous.get(self.field, "")
        new = codec.decode(text) if type(old) is str else self._from_json(json.loads(text), old)
        if fields is None:
            return {**previous, self.field: new}
        item = {**fields, **system, self.field: new}
        return {**{name: item[name] for name in previous if name in item}, **item}
