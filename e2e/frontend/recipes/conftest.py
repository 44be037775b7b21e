"""The recipes of docs/frameworks.md as they are written there, each built with the real package."""

import pytest

from e2e.frontend.support import MODULES, make_app, recipe, run
from e2e.frontend.tabs import load
from e2e.harness import write_project

_HEADINGS = ["redux-persist", "Pinia", "jotai", "superjson", "idb-keyval", "Dexie"]

# The parts of an app that the recipes import, and what the tests need beside them.
_APP = {
    "slices.js": """
        import { combineReducers, createSlice } from "@reduxjs/toolkit";
        const slice = (name, initialState, reducers) =>
            createSlice({ name, initialState, reducers }).reducer;
        const set = (_, { payload }) => payload;
        export const rootReducer = combineReducers({
            todos: slice("todos", [], { add: (todos, { payload }) => [...todos, payload], set }),
            filter: slice("filter", {}, { set }),
            menu: slice("menu", false, { set }),
        });
    """,
    "pinia-store.js": """
        import { createPinia, defineStore, setActivePinia } from "pinia";
        setActivePinia(createPinia());
        export const useTasks = defineStore("tasks", { state: () => ({ items: [] }) });
    """,
    "database.js": """
        import Dexie from "dexie";
        export const db = new Dexie("app");
        db.version(1).stores({ tasks: "id" });
    """,
    "libraries.js": """
        export { configureStore } from "@reduxjs/toolkit";
        export * as keyval from "idb-keyval";
        export { createElement, StrictMode, useState } from "react";
        export { createRoot } from "react-dom/client";
        export { PersistGate } from "redux-persist/integration/react";
        export { getDefaultStore } from "jotai/vanilla";
        export * as reduxPersist from "redux-persist";
        export { default as autoMergeLevel2 }
            from "redux-persist/es/stateReconciler/autoMergeLevel2";
        export { default as webStorage } from "redux-persist/es/storage";
        export { default as superjson, SuperJSON } from "superjson";
        export { createStore as createState } from "zustand/vanilla";
        export { db } from "./database.js";
        export { persistDraft as persistReduxDraft } from "./porters/redux.js";
        export { withSuperjson } from "./porters/superjson.js";
        export { persistDraft } from "./porters/zustand.js";
        export { rootReducer } from "./slices.js";
    """,
}


def _write_porters(folder):
    imports = "from portside import Chain, Field\n"
    declaration = 'chain = Chain.from_package(__name__, id="tasks", stamp=Field("/version"))'
    porter = """
        from portside import porter
        @porter(quality="lossless")
        def port(doc, report):
            {}
            return doc
    """
    todos = {"type": "array", "items": {"type": "string"}}
    files = {
        "todos/__init__.py": imports + recipe("frameworks.md", "redux-persist", "python"),
        "todos/schema.json": {"properties": {"todos": todos}, "required": ["todos"]},
        "todos/v0/schema.json": {"type": "object"},
        "todos/v0/port.py": porter.format('doc["todos"] = doc.pop("list")'),
        "todos/v0/fixtures/plain.before.json": {"list": ["Milk"], "_persist": {"version": -1}},
        "tasks/__init__.py": imports + declaration,
        "tasks/schema.json": {"type": "object"},
        "tasks/v0/schema.json": {"type": "object"},
        # It moves every item, and writes a number that JavaScript spells in another way.
        "tasks/v0/port.py": porter.format(
            'state = doc.get("state", doc); state.update(items=state.pop("list")[::-1], zoom=1.0)'
        ),
    }
    write_project(folder, "recipe_porters", files)


@pytest.fixture(scope="session")
def recipe_project(tmp_path_factory):
    _write_porters(folder := tmp_path_factory.mktemp("recipe-porters"))
    return folder


@pytest.fixture(scope="session")
def recipes_page(tmp_path_factory, bundle_of):
    folder = make_app(tmp_path_factory.mktemp("recipes"), bundle_of("recipes", _write_porters))
    recipes = {f"{heading}.js": recipe("frameworks.md", heading, "js") for heading in _HEADINGS}
    for name, source in (_APP | recipes).items():
        (folder / name).write_text(source)
    options = ["--bundle", "--splitting", "--format=esm", "--outdir=built"]
    assets = '--define:PORTSIDE_ASSETS="/porters/assets/"'
    run(MODULES / ".bin/esbuild", "libraries.js", *recipes, *options, assets, cwd=folder)
    return folder


@pytest.fixture
def recipes_site(serve, recipes_page):
    return serve({"/": recipes_page})


@pytest.fixture
def new_tab(recipes_site, context):
    """`new_tab()` gives a tab of the test's one profile, with the libraries as globals."""
    errors = []
    context.on("weberror", lambda event: errors.append(event.error))

    def visit():
        page = context.new_page()
        page.goto(recipes_site.url)
        return load(page, "libraries")

    yield visit
    assert not errors
