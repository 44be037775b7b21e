"""Random opens, saves, closes and deploys. Each save adds a token to the document it opened."""

import itertools
import json
import random
import re

import pytest

from e2e.store.app import note
from e2e.store.tab import until

KEYS = ["note-1", "note-2", "note-3"]
SAVE = """([key, token]) => {
    const { draft, log } = held[key];
    log.push(token);
    const saving = draft.save({ text: "", tags: [], log: [...log] });
    outcome(saving).then((how) => { settled[token] = how; });
}"""
OPEN = """async (key) => {
    const draft = await drafts.open(key);
    if (draft.save) held[key] = { draft, log: draft.document?.log ?? [] };
    else delete held[key];
    return draft.status;
}"""


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_no_save_is_lost(new_tab, seed):
    chance = random.Random(seed)
    deployed, tabs, saves = "/v2", {}, {}

    def start():
        tab = new_tab(bundle=deployed)
        tab.run("window.held = {}; window.settled = {}")
        tabs[tab] = set()

    def close(tab, last_save=None):
        # In one task, so that nothing settles between the reading and the last save.
        saving = f"({SAVE})(last);" if last_save else ""
        settled = tab.run(f"(last) => {{ {saving} return {{ ...settled }}; }}", last_save)
        tab.close()
        del tabs[tab]
        for token, how in settled.items():
            saves[token]["how"] = how

    def new_save(tab):
        key, token = chance.choice(sorted(tabs[tab])), f"t{len(saves)}"
        saves[token] = {"key": key, "tab": tab, "how": "unknown"}
        return [key, token]

    for step in range(120):
        if step in (50, 80, 100):
            deployed = "/v3" if deployed == "/v2" else "/v2"
        if len(tabs) < 3:
            start()
        tab, roll = chance.choice(list(tabs)), chance.random()
        if roll < 0.35 or not tabs[tab]:
            key = chance.choice(KEYS)
            status = tab.run(OPEN, key)
            assert status in ("ready", "missing", "too-new")
            (tabs[tab].discard if status == "too-new" else tabs[tab].add)(key)
        elif roll < 0.88:
            tab.run(SAVE, new_save(tab))
        else:
            close(tab, new_save(tab) if chance.random() < 0.7 else None)
    for tab in list(tabs):
        close(tab)

    reader = new_tab()
    until(lambda: reader.run("navigator.locks.query().then(({ held }) => !held.length)"))
    for key in KEYS:
        opened = reader.open(key)
        in_draft = opened["document"]["log"]
        in_copies = {t for copy in opened["conflicts"] for t in json.loads(copy["text"])["log"]}
        ours = {token: save for token, save in saves.items() if save["key"] == key}
        assert {save["how"] for save in ours.values()} <= {"saved", "conflict", "unknown"}
        assert [t for t, save in ours.items() if save["how"] == "saved" and t not in in_draft] == []
        assert [t for t, save in ours.items() if save["how"] == "conflict" and t in in_draft] == []
        # A tab's last word on a draft is never lost, whether or not it heard the answer.
        last_words = {save["tab"]: token for token, save in ours.items()}
        assert set(last_words.values()) <= {*in_draft, *in_copies}
    assert {"saved", "conflict", "unknown"} == {save["how"] for save in saves.values()}


PLANT = """async ([key, text]) => {
    const draft = await drafts.restore({ key, text });
    held[key] = { draft, log: [] };
}"""
# As an app does, this asks for the parts and then saves defaults in their place.
SAVE_OVER_PARTS = f"""([key, token]) => {{
    const {{ draft }} = held[key];
    for (const index in draft.document?.widgets) draft.part("widget", `/widgets/${{index}}`);
    ({SAVE})([key, token]);
}}"""
JUMP = "(days) => { const now = Date.now; Date.now = () => now() + days * 24 * 3600 * 1000; }"
EVERYTHING = """async (keys) => JSON.stringify([
    await drafts.copies(), await Promise.all(keys.map(drafts.export)),
])"""


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_nothing_is_unreachable_and_nothing_outlives_a_sign_out(new_tab, seed):
    """Each edit, and each value that a port drops or a part fails on, is a token with its user."""
    chance = random.Random(seed)
    tabs, wanted, user, numbers = {}, set(), 0, itertools.count()

    def new_token(owner):
        token = f"<user {owner} token {next(numbers)}>"
        if owner == user:
            wanted.add(token)
        return token

    def check(reader):
        def found():
            return set(re.findall(r"<user \d+ token \d+>", reader.run(EVERYTHING, KEYS)))

        until(lambda: wanted <= found())
        assert found() == wanted

    for _ in range(100):
        if len(tabs) < 3:
            tabs[started := new_tab()] = {}
            started.run("window.held = {}; window.settled = {}")
        tab, key, roll = chance.choice(list(tabs)), chance.choice(KEYS[:2]), chance.random()
        if roll < 0.06:
            check(tab)
            tab.run("drafts.clear()")
            marks = tab.run("localStorage['portside:1:cleared']")
            for other in tabs:
                other.sees(marks, "portside:1:cleared")
            user, wanted = user + 1, set()
        elif roll < 0.12:
            tab.run(JUMP, chance.randint(-100, 100))
        elif roll < 0.18:
            check(tab)
            dropped, failing, legend = (new_token(user) for _ in range(3))
            parts = [{"size": 1, "mode": "refuse", "x": failing}, {"size": 1, "legend": legend}]
            tab.run(PLANT, [key, note(1, colour=dropped, widgets=parts)])
            tabs[tab][key] = user
        elif roll < 0.4 or key not in tabs[tab]:
            assert tab.run(OPEN, key) in ("ready", "missing")
            tabs[tab][key] = user
        else:
            tab.run(SAVE_OVER_PARTS, [key, new_token(tabs[tab][key])])
            if roll > 0.9:
                tab.close()
                del tabs[tab]
    assert user > 0 and next(numbers) > 20
    check(new_tab())
