"""Pyodide's wasm without the libraries that porters seldom use, such as SQLite and the CJK codecs.

A function that is left out traps, and the worker then runs the job on the whole wasm. So a mistake
in the lists of functions costs time and cannot change a result. Data that is left out reads as
zeros, so a function that mentions an address in it is always left out too.

The numbers fit one build. The linker keeps each C module's functions together, and its constants
too, and the exports named `PyInit_*` show where a module starts.
"""

import re
from collections import Counter
from collections.abc import Collection

from .wasm import Module

FITS_SHA256 = "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329"

ABORT = "_abort_js"  # web/src/worker/emscripten.ts hears when this is called.

_WHOLE_MODULES = {
    "the start": (268, *range(534, 545)),
    "CPython's core and gc": range(545, 5241),
    "zlib and _hmac": range(5477, 5570),
    "array": range(5832, 5920),
    "_bisect, _csv, _heapq and _json": range(6013, 6100),
    "_random": range(6221, 6234),
    "_struct": range(6259, 6365),
    "math, cmath, _statistics, _decimal, binascii and the hashes": range(6393, 6796),
    "fcntl, which pathlib imports": range(7126, 7132),
    "the modules that every Python has, from atexit to _symtable, and libmpdec": range(8506, 9891),
    "the hashes' library and getpath": range(10066, 10154),
}
# jsonschema's dependencies import these and never call them, so what they would call stays out.
_IMPORTED_ONLY = {
    "_bz2": range(5459, 5477),
    "_lzma and _zstd": range(5773, 5832),
    "unicodedata, without any of its methods": (7100, 7119, 7124),
}
_CALLED_BY_THEIR_IMPORT = (
    *("ZSTD_versionNumber", "ZSTD_versionString", "ZSTD_DStreamOutSize", "ZSTD_defaultCLevel"),
)
# Pyodide's bridge to JavaScript is linked first, so small functions of the core are merged into it.
_BRIDGE = range(269, 534)
_C_LIBRARY = range(12999, 14700)
# As C++'s library sets up its streams, it calls a few small methods through pointers.
_CPP_LIBRARY, _FEW_INSTRUCTIONS = range(14700, 16900), 50

DATA_LEFT_OUT = {
    "the CJK codecs and unicodedata": range(800_400, 2_022_200),
    "the frozen modules, apart from those that import the others": range(2_432_864, 2_714_600),
    "liblzma, SQLite and libzstd": range(2_714_900, 2_775_000),
    "iconv": range(2_823_040, 2_962_398),
    "C++'s to_chars and from_chars": range(3_000_624, 3_132_600),
}
# These constants of kept functions fall within those ranges, but are not addresses.
_PLAIN_NUMBERS = {
    *(999_999, 1_000_000, 1_000_003, 1_664_525, 2_531_011),  # Microseconds, hashes and random.
    *(0xE2080, 0xFFC00, 0x10FFFF, 0x110000),  # Unicode.
    *(0xF0000, 0xFFF00, 0xFFFFF, 0x100000, 0x100B83, 0x101000),  # Masks.
    *(0x120000, 0x155557, 0x281520, 0x2A0100),  # Limits and flags.
}
# This is a C function's docstring after its signature. Below the address, the linker has merged
# strings, so that the end of one may also be another.
_DOCSTRING, _FIRST_OWN_STRING = re.compile(rb"(?<=\)\n--\n\n)[^\0]+"), 320_000


def unused_imports(stock: Module, names: Collection[str]) -> dict[str, str]:
    """Each import that no kept code calls becomes C's `abort`, so that the glue may drop it."""
    called = {n for kept in kept_functions(stock, names) for n in stock.functions[kept].calls}
    return {
        # GOT.func has pointers, mostly to WebGL's functions, for compiled extensions to find.
        name: "abort" if module == "GOT.func" else ABORT
        for number, (module, name) in enumerate(stock.imports)
        if module == "GOT.func" or number not in called
    }


def kept_memory(stock: Module, *, docstrings: bool) -> bytes:
    memory = bytearray(stock.memory)
    for span in DATA_LEFT_OUT.values():
        memory[span.start : span.stop] = bytes(len(span))
    if not docstrings:
        own = memory[_FIRST_OWN_STRING:]
        memory[_FIRST_OWN_STRING:] = _DOCSTRING.sub(lambda found: bytes(len(found[0])), own)
    return bytes(memory)


def kept_functions(stock: Module, names: Collection[str]) -> set[int]:
    """`names` has the exports that must stay. It may have other words too."""
    wanted = {n for module in _WHOLE_MODULES.values() for n in module}
    wanted |= {stock.exports[n] for n in (*names, *_CALLED_BY_THEIR_IMPORT) if n in stock.exports}
    # Equal functions were merged into one, which may lie in any module but has several pointers.
    pointers = Counter(stock.pointers)
    wanted |= {
        n for n in pointers if n in _C_LIBRARY or (n in _CPP_LIBRARY and _is_small(stock, n))
    }
    alone = {n for n, count in pointers.items() if count > 1 or _may_be_merged(stock, n)} - wanted
    alone |= {n for module in _IMPORTED_ONLY.values() for n in module}
    wanted |= alone
    seen, kept = set[int](), set[int]()
    while pending := (wanted & stock.functions.keys()) - seen:
        seen |= pending
        for number in pending:
            function = stock.functions[number]
            if any(map(_is_left_out, function.numbers - _PLAIN_NUMBERS)):
                continue  # It would read zeros.
            kept.add(number)
            wanted |= {n for n in function.calls if number not in alone or n in _C_LIBRARY}
    return kept


def _may_be_merged(stock: Module, number: int) -> bool:
    """Whether a function of the bridge could be one of the core's too."""
    return (
        number in _BRIDGE
        and _is_small(stock, number)
        and all(callee >= _BRIDGE.stop for callee in stock.functions[number].calls)
    )


def _is_small(stock: Module, number: int) -> bool:
    return stock.functions[number].instructions <= _FEW_INSTRUCTIONS


def _is_left_out(address: int) -> bool:
    return any(address in span for span in DATA_LEFT_OUT.values())
