"""What goes into the lean stage. e2e/store/test_lean.py runs it in the browsers."""

import filecmp
import hashlib
import json

import pytest
from portside.bundle import bundle, lean_wasm
from portside.bundle.archives import make_wheel, unpack
from portside.bundle.wasm import Module
from portside.project import Project
from portside.project.node import Node

from tests.bundle.helpers import write_memo

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def node():
    return Node(print)


@pytest.fixture(scope="module")
def stock(node):
    return (node.pyodide / "pyodide.asm.wasm").read_bytes()


@pytest.fixture(scope="module")
def whole(node):
    return Module(node, node.pyodide / "pyodide.asm.wasm")


def first_port(folder, body, imports="", dependencies=()):
    """The contents of the files that the first old draft fetches, by stem and extension."""
    out = folder / "porters"
    bundle(Project(write_memo(folder, body, imports, dependencies)), out)
    names = json.loads((out / "package.json").read_text())["portside"]["firstPort"]
    paths = [out / "assets" / name for name in names]
    return {path.name.partition("-")[0] + path.suffix: path.read_bytes() for path in paths}


def test_the_lists_of_what_to_keep_were_made_for_the_pinned_pyodide(stock):
    assert hashlib.sha256(stock).hexdigest() == lean_wasm.FITS_SHA256


def test_a_function_that_reads_missing_data_is_left_out_even_if_it_is_asked_for(whole):
    kept = lean_wasm.kept_functions(whole, {"iconv", "strlen"})
    assert (whole.exports["iconv"] in kept, whole.exports["strlen"] in kept) == (False, True)


def test_what_is_written_is_what_was_asked_for_and_the_same_each_time(tmp_path, node, whole):
    names = {"iconv", "strlen", "memory", "__indirect_function_table"}
    memory = lean_wasm.kept_memory(whole, docstrings=False)
    for file in ("first.wasm", "second.wasm"):
        whole.write(
            tmp_path / file,
            renamed_imports={},
            exports=names,
            functions=lean_wasm.kept_functions(whole, names),
            memory=memory,
            instead=lean_wasm.ABORT,
        )
    assert filecmp.cmp(tmp_path / "first.wasm", tmp_path / "second.wasm", shallow=False)
    lean = Module(node, tmp_path / "first.wasm")
    iconv, strlen = (lean.functions[lean.exports[name]] for name in ("iconv", "strlen"))
    assert [lean.imports[n] for n in iconv.calls] == [("env", lean_wasm.ABORT)]
    assert strlen == whole.functions[whole.exports["strlen"]]
    assert len(lean.pointers) == len(whole.pointers)
    assert hashlib.sha256(lean.memory).digest() == hashlib.sha256(memory.rstrip(b"\0")).digest()


def test_nothing_points_into_the_middle_of_a_docstring_that_is_left_out(whole):
    before, after = (lean_wasm.kept_memory(whole, docstrings=kept) for kept in (True, False))
    numbers = {n for f in lean_wasm.kept_functions(whole, ()) for n in whole.functions[f].numbers}
    # These are the pointers in the part of memory that holds structures.
    numbers |= set(memoryview(after)[3_200_000 : len(after) // 4 * 4].cast("I"))
    changed = {n for n in numbers if 0 < n < len(after) and before[n] != after[n]}
    # These are masks, digits of pi, and the days before 1970, which only look like addresses.
    assert changed == {0x70000, 0xC0000, 0xC0001, 0x20FC02, 0x921FB, 719_163, 719_528}


def test_fixtures_that_need_the_whole_wasm_get_it_from_the_start(tmp_path, stock):
    files = first_port(tmp_path, "doc['a'] = unicodedata.name('é')", "import unicodedata")
    assert files["pyodide.wasm"] == stock


@pytest.mark.parametrize(("body", "kept"), [("pass", False), ("doc.get('a', json).__doc__", True)])
def test_the_library_keeps_its_docstrings_if_a_porter_may_read_one(tmp_path, stock, body, kept):
    files = first_port(tmp_path, body, "import json")
    assert (b"Serialize ``obj``" in unpack(files["library.zip"])["json/__init__.pyc"]) == kept
    assert (b"Return the number of items in a container" in files["pyodide.wasm"]) == kept
    assert len(files["pyodide.wasm"]) < 0.6 * len(stock)


def test_a_dependency_cannot_take_the_place_of_a_standard_module_that_is_not_fetched(tmp_path):
    wheel = make_wheel("backport", {"graphlib.py": b""}, version="1")
    (tmp_path / "wheels").mkdir()
    (tmp_path / "wheels" / wheel.name).write_bytes(wheel.data)
    body = "import graphlib; doc['real'] = hasattr(graphlib, 'CycleError')"
    files = first_port(tmp_path, body, dependencies=["backport"])
    assert "_portside_extras/graphlib.pyc" in unpack(files["extras.zip"])
