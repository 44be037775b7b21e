import pytest
from portside import Envelope, PorterFailedError, PortingValidationError, Step, unchanged

from tests.core.helpers import chain_of, step

NOTHING = Step(False, unchanged)
"""Its schema rejects every document, so a port succeeds only if nobody asks that schema."""
TITLED = {"required": ["title"]}


def test_a_step_says_whether_it_is_unchanged():
    assert (NOTHING.is_unchanged, NOTHING.quality) == (True, "lossless")
    assert not step().is_unchanged


def test_a_run_is_validated_only_against_the_schema_that_ends_it():
    result = chain_of(NOTHING, NOTHING, schema=TITLED).port({"title": "a"})
    assert result.stored == {"title": "a", "version": 2}
    assert (result.from_version, result.changed, result.lossy) == (0, True, False)


def test_bare_data_gets_its_envelope():
    result = chain_of(NOTHING, stamp=Envelope("f")).port({"a": 1})
    assert result.stored == {"format": "f", "version": 1, "data": {"a": 1}}


def test_the_porter_after_a_run_sees_its_own_stamp():
    copy_stamp = step(lambda doc, report: doc.update(saw=doc["version"]))
    chain = chain_of(NOTHING, NOTHING, copy_stamp, Step(True, unchanged), NOTHING)
    assert chain.port({}).stored == {"version": 5, "saw": 2}


@pytest.mark.parametrize("rest", [[], [step(schema=TITLED)]])
def test_a_document_that_fails_before_any_porter_is_invalid(rest):
    with pytest.raises(PortingValidationError, match="title") as caught:
        chain_of(NOTHING, NOTHING, *rest, schema=TITLED).port({"version": 1})
    assert caught.value.claimed_version == 1


def test_a_document_with_no_room_for_the_stamp_is_invalid():
    with pytest.raises(PortingValidationError, match="must be an object"):
        chain_of(NOTHING, schema=True).port([])


def test_a_failure_after_a_porter_is_the_chains_fault():
    with pytest.raises(PorterFailedError, match="title") as caught:
        chain_of(step(), Step(True, unchanged), schema=TITLED).port({})
    assert caught.value.from_version == 1
