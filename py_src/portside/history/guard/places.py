"""Walk a document beside its schema, and name the place that each value is in."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ... import pointers
from ...project.generator.variants import Location, with_value
from ..state.shapes import Shape
from ..state.variants import Variant

Shapes = tuple[Shape, ...]

KEYS_OF = "the keys of "


class Place(NamedTuple):
    """The values of a document that a porter should treat alike."""

    pointer: str = ""
    """It has `*` for every item or key."""
    is_key: bool = False
    """True for the keys of the map at `pointer`, which are users' data as much as its values."""
    tags: tuple[str, ...] = ()
    """The tags of the nearest union variant around the place."""
    after_first: bool = False
    before_last: bool = False
    """These two expose a porter that keeps only the first item or entry, or only the last."""

    @property
    def name(self) -> str:
        return KEYS_OF * self.is_key + (self.pointer or "the top level")

    @property
    def in_any_item(self) -> tuple[str, tuple[str, ...]]:
        return self.name, self.tags

    @property
    def field(self) -> tuple[str, bool]:
        """The end of the pointer, which is the same at every depth of a recursive schema."""
        return self.pointer.rstrip("/*").rpartition("/")[2], self.is_key


class Leaf(NamedTuple):
    """A number, text, boolean or null in a document, or the key of a map's entry."""

    location: Location
    place: Place
    value: Any
    shapes: Shapes

    def replaced(self, document: Any, value: Any) -> Any:
        """The document with another value here. A key keeps its position among the others."""
        if not self.place.is_key:
            return with_value(document, self.location, value)
        entries = self.holder(document).items()
        renamed = {value if key == self.value else key: item for key, item in entries}
        return with_value(document, self.location[:-1], renamed)

    def holder(self, document: Any) -> Any:
        return pointers.get(document, map(str, self.location[:-1]))


def leaves(document: Any, shape: Shape, shown: set[Any]) -> Iterator[Leaf]:
    """`shown` has the keys that count as fields in an object whose schema says nothing of them."""

    def visit(value: Any, location: Location, place: Place, shapes: Shapes) -> Iterator[Leaf]:
        if not isinstance(value, dict | list):
            yield Leaf(location, place, value, shapes)
            return
        variants = _variants(value, shapes)
        if isinstance(value, list):
            for index, item in enumerate(value):
                inner = _one_of_many(place, index, len(value))
                yield from visit(item, (*location, index), inner, _item_shapes(variants, index))
            return
        place = place._replace(tags=_tags(value, variants) or place.tags)
        keys = [name for name in value if _is_key(name, variants, shown)]
        positions = {key: position for position, key in enumerate(keys)}
        for name, item in value.items():
            if name in positions:
                inner = _one_of_many(place, positions[name], len(keys))
                of_keys = place._replace(is_key=True)
                yield Leaf((*location, name), of_keys, name, tuple(v.names for v in variants))
            else:
                inner = place._replace(pointer=place.pointer + pointers.join([name]))
            yield from visit(item, (*location, name), inner, _field_shapes(variants, name))

    return visit(document, (), Place(), (shape,))


def objects(
    value: Any, shapes: Shapes, location: Location = ()
) -> Iterator[tuple[Location, dict[str, Any], list[Variant]]]:
    """Each object in a value, with the variants that its tag allows it to be."""
    if isinstance(value, dict):
        variants = _variants(value, shapes)
        yield location, value, variants
        for name, item in value.items():
            if isinstance(item, dict | list):
                yield from objects(item, _field_shapes(variants, name), (*location, name))
    elif isinstance(value, list):
        variants = _variants(value, shapes)
        for index, item in enumerate(value):
            yield from objects(item, _item_shapes(variants, index), (*location, index))


def _variants(value: dict[str, Any] | list[Any], shapes: Shapes) -> list[Variant]:
    if isinstance(value, list):
        return [variant for shape in shapes for variant in shape.of_kind("array")]
    return [v for shape in shapes for v in shape.tagged(shape.tag, value.get(shape.tag or ""))]


def _field_shapes(variants: list[Variant], name: str) -> Shapes:
    return tuple(dict.fromkeys(s for variant in variants for s in variant.shapes_for(name)))


def _item_shapes(variants: list[Variant], index: int) -> Shapes:
    return tuple(dict.fromkeys(variant.item(index) for variant in variants))


def _one_of_many(place: Place, position: int, count: int) -> Place:
    after_first = place.after_first or position > 0
    before_last = place.before_last or position < count - 1
    return Place(f"{place.pointer}/*", False, place.tags, after_first, before_last)


def _is_key(name: str, variants: list[Variant], shown: set[Any]) -> bool:
    if any(name in variant.fields or name in variant.conditional_names for variant in variants):
        return False
    return name not in shown or any(v.allows(name) and not v.is_silent_on(name) for v in variants)


def _tags(value: dict[str, Any], variants: list[Variant]) -> tuple[str, ...]:
    """Each field of an object that can hold one text only, with that text."""
    names = dict.fromkeys(name for variant in variants for name in variant.constant_fields)
    return tuple(f"{name} {value[name]!r}" for name in names if name in value)
