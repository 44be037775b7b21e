"""Pyodide's wasm without the libraries that porters seldom use, such as SQLite and the CJK codecs.

A function that is left out traps, and the worker then runs the job on the whole wasm. So a mistake
in the lists of functions costs time and cannot change a result. Data that is left out reads as
zeros, so a function that mentions an address in it is always left out too.

The numbers fit one build. The linker keeps each C module's functions together, and its constants
too, and the exports named `PyInit_*` show where a module starts.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from .wasm import Import, Kind, Module

FITS_SHA256 = "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329"

_WHOLE_MODULES = {
    "Pyodide, CPython's core and gc": range(268, 5241),
    "zlib and _hmac": range(5477, 5570),
    "array": range(5832, 5920),
    "_bisect, _csv, _heapq and _json": range(6013, 6100),
    "_random": range(6221, 6234),
    "_struct": range(6259, 6365),
    "math, cmath, _statistics, _decimal, binascii and the hashes": range(6393, 6796),
    "fcntl, which pathlib imports": range(7126, 7132),
    "the modules that every Python has, from atexit to _symtable, and libmpdec": range(8506, 9891),
    "the hashes' library and getpath": range(10066, 10154),
    "hiwire": range(10171, 10186),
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
_C_LIBRARY = range(12999, 14700)
# As C++'s library sets up its streams, it calls a few small methods through pointers.
_CPP_LIBRARY, _SMALL_METHOD_BYTES = range(14700, 16900), 100

DATA_LEFT_OUT = {
    "the CJK codecs and unicodedata": range(800_400, 2_022_200),
    "liblzma, SQLite and libzstd": range(2_714_900, 2_775_000),
    "iconv": range(2_823_040, 2_962_398),
    "C++'s to_chars and from_chars": range(3_000_624, 3_132_600),
}
# These constants of kept functions fall within those ranges, but are not addresses.
_PLAIN_NUMBERS = {
    *(999_999, 1_000_000, 1_000_003, 1_664_525),  # Microseconds, and hash and random multipliers.
    *(0xE2080, 0xFFC00, 0x10FFFF, 0x110000),  # Unicode.
    *(0xF0000, 0xFFF00, 0xFFFFF, 0x100000, 0x100B83, 0x101000),  # Masks.
    *(0x120000, 0x155557, 0x2A0100),  # Limits and flags.
}


def imports_of(stock: Module) -> list[Import]:
    """The wasm imports pointers to 274 WebGL functions, which nothing that is kept can call."""
    return [
        replace(each, name="abort")
        if each.module == "GOT.func" and each.name.startswith("emscripten_gl")
        else each
        for each in stock.imports
    ]


def cut(stock: Module, names: Collection[str]) -> bytes:
    """`names` has the exports that must stay. It may have other words too."""
    functions = _kept_functions(stock, names)
    return stock.trimmed(
        imports=imports_of(stock),
        exports=names,
        functions=functions,
        keeps_data=lambda span: not _is_left_out(span[0], span[-1]),
        instead="_abort_js",  # This is C's `abort`, of which web/src/worker/loader.ts hears.
    )


def _kept_functions(stock: Module, names: Collection[str]) -> set[int]:
    exported = {name: n for name, (kind, n) in stock.exports.items() if kind == Kind.FUNCTION}
    wanted = {n for module in _WHOLE_MODULES.values() for n in module}
    wanted |= {exported[name] for name in (*names, *_CALLED_BY_THEIR_IMPORT) if name in exported}
    # Equal functions were merged into one, which may lie in any module but has several pointers.
    pointers = Counter(stock.pointed_to())
    wanted |= {n for n in pointers if n in _C_LIBRARY}
    wanted |= {
        n for n in pointers if n in _CPP_LIBRARY and len(stock.bodies[n]) <= _SMALL_METHOD_BYTES
    }
    alone = {n for n, count in pointers.items() if count > 1} - wanted
    alone |= {n for module in _IMPORTED_ONLY.values() for n in module}
    wanted |= alone
    seen, kept = set[int](), set[int]()
    while pending := (wanted & stock.bodies.keys()) - seen:
        seen |= pending
        for function in pending:
            references = stock.references(function)
            if any(_is_left_out(n, n) for n in references.numbers - _PLAIN_NUMBERS):
                continue  # It would read zeros.
            kept.add(function)
            wanted |= {n for n in references.functions if function not in alone or n in _C_LIBRARY}
    return kept


def _is_left_out(first: int, last: int) -> bool:
    return any(first in span and last in span for span in DATA_LEFT_OUT.values())
