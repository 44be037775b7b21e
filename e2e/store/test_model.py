"""Random opens, saves, closes and deploys. Each save adds a token to the document it opened."""

import json
import random

import pytest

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
