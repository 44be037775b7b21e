import json

import pytest
from portside import (
    Chain,
    Envelope,
    PorterFailedError,
    PortingRefusedError,
    PortingTooNewError,
    PortingValidationError,
)
from portside.server import ConflictError, Documents, FolderStore, MemoryStore, RejectedError

from tests.server import porters
from tests.server.helpers import edit, fill, notes, swatch, value


def test_it_ports_and_writes_back_once(store):
    fill(store, {"a": {"name": ""}})
    opened = notes(store).open("a")
    assert (opened.status, opened.from_version, opened.document["heading"]) == ("ready", 0, "")
    assert [issue.code for issue in opened.issues] == ["empty-title", "empty-heading"]
    assert value(store, "a") == {"version": 2, "heading": ""}
    assert notes(store).open("a").record.token == opened.record.token


def test_an_edit_during_the_port_is_a_conflict_for_the_caller(store):
    fill(store, {"a": {"name": "old"}})
    with pytest.raises(ConflictError):
        notes(store, hook=lambda _: edit(store, "a", name="edited")).open("a")
    assert value(store, "a") == {"name": "edited"}


def test_save_is_conditional_and_validated(store):
    fill(store, {"a": {"name": "old"}})
    documents = notes(store)
    first = documents.open("a")
    second = documents.save(first, {**first.document, "heading": "new"})
    with pytest.raises(ConflictError):
        documents.save(first, {**first.document, "heading": "stale"})
    with pytest.raises(PortingValidationError):
        documents.save(second, {**first.document, "heading": 5})
    assert value(store, "a") == {"version": 2, "heading": "new"}


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ('{"version": 3, "heading": "x"}', PortingTooNewError),
        ('{"name": 1}', PortingValidationError),
        ('{"name": "x"', PortingValidationError),
        ('{"name": "raise"}', PorterFailedError),
        ('{"name": "refuse"}', PortingRefusedError),
    ],
)
def test_a_failure_is_raised_and_nothing_is_written(text, error):
    store = MemoryStore({"a": text})
    with pytest.raises(error):
        notes(store).open("a")
    assert store.read("a").text == text


def test_a_missing_document_can_be_created_but_not_saved():
    documents = notes(MemoryStore())
    missing = documents.open("a")
    with pytest.raises(ValueError, match="missing cannot be saved"):
        documents.save(missing, {"heading": "x"})
    assert documents.create("a", {"heading": "x"}).document == {"heading": "x", "version": 2}
    with pytest.raises(ConflictError):
        documents.create("a", {"heading": "y"})


def test_without_write_back_the_store_is_only_read():
    store = MemoryStore({"a": {"name": "x"}})
    assert notes(store).open("a", write_back=False).document == {"heading": "x", "version": 2}
    assert value(store, "a") == {"name": "x"}


def test_the_hook_gets_the_issues_of_parts_too_and_may_refuse():
    def refuse_losses(change):
        raise PortingRefusedError("lossy", [issue.code for issue in change.issues])

    document = {"name": "x", "widgets": [swatch({"colour": ""})]}
    store = MemoryStore({"a": document})
    with pytest.raises(PortingRefusedError) as refusal:
        notes(store, hook=refuse_losses).open("a")
    assert refusal.value.details == ["empty-color"]
    assert value(store, "a") == document


def test_a_hook_cannot_store_an_invalid_document():
    store = MemoryStore({"a": {"name": "x"}})
    with pytest.raises(PortingValidationError):
        notes(store, hook=lambda change: change.stored.pop("heading")).open("a")
    assert value(store, "a") == {"name": "x"}


def test_what_surrounds_the_document_is_kept_by_save():
    chain = Chain(id="e", stamp=Envelope("e"), schema=True, steps=porters.widget.steps)
    content = {"format": "e", "version": 0, "data": {"colour": "red"}, "by": "app"}
    store = MemoryStore({"a": {"title": "t", "content": json.dumps(content)}})
    documents = Documents(store, chain, at="/content")
    documents.save(documents.open("a"), {"color": "blue"})
    stored = value(store, "a")
    assert stored["title"] == "t"
    assert json.loads(stored["content"]) == {**content, "version": 1, "data": {"color": "blue"}}


@pytest.mark.parametrize("key", ["../outside", "/outside", "a\0", 5])
def test_a_key_cannot_lead_out_of_a_folder(tmp_path, key):
    (tmp_path / "outside.json").write_text('{"name": "x"}')
    with pytest.raises(RejectedError, match="name of a file"):
        notes(FolderStore(tmp_path / "inside", create=True)).open(key)
