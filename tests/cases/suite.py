"""The official JSON Schema test suite."""

import json

from portside import ChainError

from tests.cases.groups import Group, outside_data

DIALECTS = {
    "draft4": "http://json-schema.org/draft-04/schema#",
    "draft6": "http://json-schema.org/draft-06/schema#",
    "draft2019-09": "https://json-schema.org/draft/2019-09/schema",
    "draft7": "http://json-schema.org/draft-07/schema#",
    "draft2020-12": "https://json-schema.org/draft/2020-12/schema",
}
_FURTHER = ("draft6", "draft2019-09")


def suite():
    """The groups that build, and the message that refuses each of the others."""
    built, refused = [], {}
    folders = [f"{'more' if name in _FURTHER else 'tests'}/{name}" for name in DIALECTS]
    files = (outside_data(f"json-schema-suite/{folder}").glob("*.json") for folder in folders)
    for path in sorted(path for found in files for path in found):
        for entry in json.loads(path.read_bytes()):
            source = entry["schema"]
            if isinstance(source, dict):
                source = {"$schema": DIALECTS[path.parent.name], **source}
            name = f"{path.parent.name}/{path.stem}: {entry['description']}"
            documents, verdicts = ([t[key] for t in entry["tests"]] for key in ("data", "valid"))
            group = Group(name, source, documents, verdicts)
            try:
                group.schema().check()
            except ChainError as error:
                refused[name] = str(error)
            else:
                built.append(group)
    return built, refused
