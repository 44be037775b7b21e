"""Read a WebAssembly module, and write it again with less in it.

Every function keeps its number and every byte of data its address, so nothing is relinked.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

_HEADER = b"\0asm\1\0\0\0"
_UNREACHABLE, _END, _CALL, _I32_CONST = b"\x00", b"\x0b", b"\x10", b"\x41"
# Memory starts as zeros, and a few of those compress better than the address after them.
_SEGMENT = re.compile(rb"[^\0]++(?:\0{1,1024}+[^\0]++)*+")
_CALLS = {0x10, 0x12, 0xD2}
_MEMORY_ACCESS = range(0x28, 0x3F)
_FLOAT_SIZES = {0x43: 4, 0x44: 8}
# How many numbers follow each of the other instructions. Those that start with 0xFB or 0xFC have
# a second number in their code. An instruction that is not listed raises a KeyError.
_OPERANDS = {
    **dict.fromkeys([0x00, 0x01, 0x05, 0x0B, 0x0F, 0x19, 0x1A, 0x1B, *range(0x45, 0xC5), 0xD1], 0),
    **dict.fromkeys([*range(0x02, 0x05), *range(0x06, 0x0A), 0x0C, 0x0D, 0x18], 1),
    **dict.fromkeys([*range(0x20, 0x27), 0x3F, 0x40, 0x42, 0xD0], 1),
    **dict.fromkeys([*range(0xFC00, 0xFC08), *range(0xFB1A, 0xFB1F)], 0),
    **dict.fromkeys([0xFC0B, 0xFC0F, 0xFC10, 0xFC11, *range(0xFB14, 0xFB18)], 1),
    **dict.fromkeys([0x11, 0x13, 0x1C, 0xFC0A, 0xFC0E], 2),
}


class Kind(IntEnum):
    FUNCTION, TABLE, MEMORY, GLOBAL, TAG = range(5)


class _Section(IntEnum):
    IMPORT, EXPORT, ELEMENT, CODE, DATA, DATA_COUNT = 2, 7, 9, 10, 11, 12


@dataclass(frozen=True)
class Import:
    module: str
    name: str
    kind: Kind
    type: bytes


@dataclass
class References:
    """What one function's code mentions."""

    functions: set[int] = field(default_factory=set)
    numbers: set[int] = field(default_factory=set)
    """Its constants and memory offsets, some of which are addresses."""


class Module:
    def __init__(self, binary: bytes) -> None:
        reader = _Reader(binary.removeprefix(_HEADER))
        self._sections: list[tuple[int, bytes]] = []
        while reader.has_more():
            self._sections.append((reader.byte(), reader.sized()))
        self.imports = [_read_import(item) for item in self._items(_Section.IMPORT)]
        self.exports = {
            item.sized().decode(): (Kind(item.byte()), item.number())
            for item in self._items(_Section.EXPORT)
        }
        bodies = (item.sized() for item in self._items(_Section.CODE))
        self.bodies = dict(enumerate(bodies, sum(i.kind == Kind.FUNCTION for i in self.imports)))

    def pointed_to(self) -> list[int]:
        """The function that each function pointer stands for."""
        found: list[int] = []
        for segment in self._items(_Section.ELEMENT):
            segment.start_of_segment()
            found += [segment.number() for _ in range(segment.number())]
        return found

    def memory(self) -> bytearray:
        """What memory starts with."""
        memory = bytearray()
        for item in self._items(_Section.DATA):
            address, data = item.start_of_segment(), item.sized()
            memory += bytes(address - len(memory)) + data
        return memory

    def references(self, function: int) -> References:
        found, code = References(), _Reader(self.bodies[function])
        code.skip_numbers(2 * code.number())  # These declare the local variables.
        while code.has_more():
            opcode = code.byte()
            if opcode in (0xFB, 0xFC):
                opcode = opcode << 8 | code.number()
            if opcode in _CALLS:
                found.functions.add(code.number())
            elif opcode == _I32_CONST[0]:
                found.numbers.add(code.number(signed=True))
            elif opcode in _MEMORY_ACCESS:
                code.skip_numbers(1)
                found.numbers.add(code.number())
            elif opcode in _FLOAT_SIZES:
                code.take(_FLOAT_SIZES[opcode])
            else:  # 0x0E is a `switch`, with a list of branches and then its default.
                code.skip_numbers(code.number() + 1 if opcode == 0x0E else _OPERANDS[opcode])
        return found

    def trimmed(
        self,
        *,
        imports: Sequence[Import],
        exports: Collection[str],
        functions: Collection[int],
        memory: bytearray,
        instead: str,
    ) -> bytes:
        """A function that is not kept calls the import named `instead`, and then traps."""
        callee = [each.name for each in imports if each.kind == Kind.FUNCTION].index(instead)
        trap = b"\0" + _CALL + _number(callee) + _UNREACHABLE + _END
        exported = {name: target for name, target in self.exports.items() if name in exports}
        segments = [
            b"\0" + _I32_CONST + _number(run.start(), signed=True) + _END + _sized(run[0])
            for run in _SEGMENT.finditer(memory)
        ]
        changed: dict[int, bytes] = {
            _Section.IMPORT: _vector(
                [_name(i.module) + _name(i.name) + bytes([i.kind]) + i.type for i in imports]
            ),
            _Section.EXPORT: _vector(
                [_name(name) + bytes([kind]) + _number(n) for name, (kind, n) in exported.items()]
            ),
            _Section.CODE: _vector(
                [_sized(body if n in functions else trap) for n, body in self.bodies.items()]
            ),
            _Section.DATA_COUNT: _number(len(segments)),
            _Section.DATA: _vector(segments),
        }
        sections = (bytes([id]) + _sized(changed.get(id, old)) for id, old in self._sections)
        return _HEADER + b"".join(sections)

    def _items(self, section: _Section) -> Iterator["_Reader"]:
        """Gives the section's reader once for each item, which the caller then has to read."""
        reader = _Reader(dict(self._sections).get(section, b"\0"))
        return (reader for _ in range(reader.number()))


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data, self.position = data, 0

    def has_more(self) -> bool:
        return self.position < len(self.data)

    def byte(self) -> int:
        self.position += 1
        return self.data[self.position - 1]

    def take(self, size: int) -> bytes:
        self.position += size
        return self.data[self.position - size : self.position]

    def sized(self) -> bytes:
        return self.take(self.number())

    def number(self, *, signed: bool = False) -> int:
        """A number is written in LEB128: seven bits to a byte, the lowest first."""
        value = shift = 0
        while (byte := self.byte()) & 0x80:
            value |= (byte & 0x7F) << shift
            shift += 7
        return value | (byte - 0x80 if signed and byte & 0x40 else byte) << shift

    def skip_numbers(self, count: int) -> None:
        for _ in range(count):
            self.number()

    def start_of_segment(self) -> int:
        opening, start, closing = self.take(2), self.number(signed=True), self.take(1)
        if opening + closing != b"\0" + _I32_CONST + _END:
            raise ValueError("a segment has no fixed place")
        return start


def _read_import(reader: _Reader) -> Import:
    module, name, kind = reader.sized().decode(), reader.sized().decode(), Kind(reader.byte())
    start = reader.position
    if kind in (Kind.TABLE, Kind.MEMORY):
        reader.skip_numbers(kind == Kind.TABLE)
        reader.skip_numbers(1 + (reader.byte() & 1))  # These are its least and its greatest size.
    else:
        reader.skip_numbers(1 if kind == Kind.FUNCTION else 2)
    return Import(module, name, kind, reader.data[start : reader.position])


def _number(value: int, *, signed: bool = False) -> bytes:
    """`value` is never negative, but a signed one must leave room for its sign."""
    if value < (0x40 if signed else 0x80):
        return bytes([value])
    return bytes([value & 0x7F | 0x80]) + _number(value >> 7, signed=signed)


def _sized(data: bytes) -> bytes:
    return _number(len(data)) + data


def _name(text: str) -> bytes:
    return _sized(text.encode())


def _vector(items: Sequence[bytes]) -> bytes:
    return _number(len(items)) + b"".join(items)
