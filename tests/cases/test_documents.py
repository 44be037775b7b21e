import json

import pytest
from portside import PortingError, PortingValidationError, codec

from tests.cases.chains import CHAINS
from tests.cases.documents import OPENS, SAVES, check_open, check_save, name_of, text_of


@pytest.mark.parametrize("case", OPENS, ids=name_of)
def test_open(case):
    try:
        result = CHAINS[case["domain"]].port_text(text_of(case["text"]), at=case.get("at", ""))
    except PortingError as error:
        answer = json.loads(json.dumps(error.to_json()))
    else:
        assert result.changed == (case["status"] == "ported")
        issues = [issue.to_json() for issue in result.issues]
        answer = {**vars(result), "status": "ready", "issues": issues}
    check_open(case, answer)


@pytest.mark.parametrize("case", SAVES, ids=name_of)
def test_save(case):
    try:
        stored = CHAINS[case["domain"]].stamped(json.loads(text_of(case["document"])))
    except PortingValidationError as error:
        check_save(case, {"paths": [violation.path for violation in error.errors]})
    else:
        check_save(case, {"text": codec.dumps(stored)})
