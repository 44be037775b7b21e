"""A step: the frozen schema of one version, and the porter to the next."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar, get_args

from .errors import ChainError
from .issues import Report
from .schemas import Schema

Quality = Literal["lossless", "potentially-lossy"]
Porter = Callable[[Any, Report], Any]
_P = TypeVar("_P", bound=Porter)


def porter(*, quality: Quality) -> Callable[[_P], _P]:
    """Declare a porter, and whether it may lose anything."""
    if quality not in get_args(Quality):
        raise ChainError(f'quality must be "lossless" or "potentially-lossy", not {quality!r}')

    def declare(function: _P) -> _P:
        vars(function)["quality"] = quality
        return function

    return declare


@porter(quality="lossless")
def unchanged(document: Any, report: Report) -> Any:
    """Write `port = unchanged` for a change of schema that leaves stored data as it is."""
    return document


class Step:
    """`schema` describes what `port` is given."""

    def __init__(self, schema: Schema | dict[str, Any] | bool, port: Porter) -> None:
        if not hasattr(port, "quality"):
            name = f"{getattr(port, '__module__', '')}.{getattr(port, '__name__', port)}"
            raise ChainError(f"{name} must declare its quality with @porter(quality=...)")
        self.schema = schema if isinstance(schema, Schema) else Schema(schema)
        self.port = port
        self.quality: Quality = port.quality
        self.is_unchanged = port is unchanged
        """True for `port = unchanged`, a step that the page can take without Python."""
