"""What goes into the lean stage. e2e/store/test_lean.py runs it in the browsers."""

import hashlib
import json

import pytest
from portside.bundle import bundle, lean_wasm
from portside.bundle.archives import unpack
from portside.bundle.wasm import Module
from portside.project import Project
from portside.project.node import Node

from tests.bundle.helpers import write_memo


@pytest.fixture(scope="module")
def stock():
    return (Node(print).pyodide / "pyodide.asm.wasm").read_bytes()


def first_port(folder, body, imports=""):
    """The contents of the files that the first old draft fetches, by stem and extension."""
    out = folder / "porters"
    bundle(Project(write_memo(folder, body, imports)), out)
    names = json.loads((out / "package.json").read_text())["portside"]["firstPort"]
    paths = [out / "assets" / name for name in names]
    return {path.name.partition("-")[0] + path.suffix: path.read_bytes() for path in paths}


def test_the_lists_of_what_to_keep_were_made_for_the_pinned_pyodide(stock):
    assert hashlib.sha256(stock).hexdigest() == lean_wasm.FITS_SHA256


def test_a_function_that_reads_missing_data_is_left_out_even_if_it_is_asked_for(stock):
    whole = Module(stock)
    lean = Module(lean_wasm.cut(whole, {"iconv", "strlen"}))
    iconv, strlen = (lean.exports[name][1] for name in ("iconv", "strlen"))
    assert lean.bodies[strlen] == whole.bodies[strlen]
    assert [lean.imports[n].name for n in lean.references(iconv).functions] == ["_abort_js"]


def test_memory_starts_as_in_the_whole_wasm_apart_from_the_tables_that_are_left_out(stock):
    def memory(module):
        image = bytearray(4_000_000)
        for address, data in module.data():
            image[address : address + len(data)] = data
        for table in lean_wasm.DATA_LEFT_OUT.values():
            image[table.start : table.stop] = bytes(len(table))
        return hashlib.sha256(image).digest()

    whole = Module(stock)
    assert memory(Module(lean_wasm.cut(whole, ()))) == memory(whole)


def test_fixtures_that_need_the_whole_wasm_get_it_from_the_start(tmp_path, stock):
    files = first_port(tmp_path, "doc['a'] = unicodedata.name('é')", "import unicodedata")
    assert files["pyodide.wasm"] == stock


@pytest.mark.parametrize(("body", "kept"), [("pass", False), ("doc.get('a', json).__doc__", True)])
def test_the_library_keeps_its_docstrings_if_a_porter_may_read_one(tmp_path, stock, body, kept):
    files = first_port(tmp_path, body, "import json")
    assert (b"Serialize ``obj``" in unpack(files["stdlib.zip"])["json/__init__.pyc"]) == kept
    assert len(files["pyodide.wasm"]) < 0.6 * len(stock)
