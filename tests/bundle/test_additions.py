from portside.bundle.additions import additions


def record(*names, **fields):
    return {"properties": {name: {} for name in names} | fields}


def variant(tag, *names):
    return record(*names, kind={"enum": [tag]}) | {"required": ["kind"]}


def test_a_step_that_adds_no_field_leaves_nothing_to_say():
    assert additions([record("a"), record(a={"type": "string"})], 0) == []


def test_each_field_has_the_version_that_added_it_and_only_its_own_place():
    first = record("title", list={"items": record("name")}, other=record("x"))
    second = record("title", list={"items": record("name", "title")}, other=record("x"))
    third = record("due", **second["properties"])
    assert additions([first, second, third], 4) == [
        {"fields": {"due": [6], "list": [0, 1]}},
        {"fields": {}, "others": 2},
        {"fields": {"title": [5]}},
    ]


def test_a_recursive_schema_gives_places_that_lead_back_to_each_other():
    def tree(*names):
        return record(*names, children={"additionalProperties": {"$ref": "#"}})

    places = additions([tree(), tree("colour")], 0)
    assert len(places) <= 4
    index = 0
    for _ in range(5):
        assert places[index]["fields"]["colour"] == [1]
        index = places[places[index]["fields"]["children"][1]]["others"]


def test_a_new_variant_makes_no_old_field_new_but_a_borrowed_field_is():
    before = {"oneOf": [variant("a", "id", "size"), variant("b", "id")]}
    grown = {"oneOf": [*before["oneOf"], variant("c", "id", "depth")]}
    borrowed = {"oneOf": [variant("a", "id", "size"), variant("b", "id", "size")]}
    assert additions([before, grown], 0) == [{"fields": {"depth": [1]}}]
    assert additions([before, borrowed], 0) == [{"fields": {"size": [1]}}]
