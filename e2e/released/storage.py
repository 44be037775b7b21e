"""Works on all of an origin's storage, without knowing what Portside keeps where."""

from contextlib import contextmanager

_HELPERS = """
    const answer = (request) => new Promise((resolve, reject) => {
        request.onsuccess = () => resolve(request.result);
        request.onerror = () => reject(request.error);
    });
    async function eachTable(mode, work) {
        for (const { name } of await indexedDB.databases()) {
            const database = await answer(indexedDB.open(name));
            // One transaction for all, since a browser may run only one writer for a database.
            const tables = [...database.objectStoreNames];
            const transaction = database.transaction(tables, mode);
            for (const table of tables) await work(transaction.objectStore(table));
            database.close();
        }
    }"""


def _run(tab, body, argument=None):
    return tab.run(f"async (argument) => {{ {_HELPERS} {body} }}", argument)


def fill(tab, sample):
    """Puts the content of a sample's storage.json into an empty origin."""
    body = """
        Object.assign(localStorage, argument.localStorage);
        Object.assign(sessionStorage, argument.sessionStorage);
        for (const [name, { version, tables }] of Object.entries(argument.indexedDB)) {
            const request = indexedDB.open(name, version);
            request.onupgradeneeded = () => {
                for (const [table, rows] of Object.entries(tables)) {
                    const store = request.result.createObjectStore(table);
                    for (const [key, value] of Object.entries(rows)) store.put(value, key);
                }
            };
            (await answer(request)).close();
        }"""
    _run(tab, body, sample)


def everything_stored(tab):
    """Every value in localStorage, sessionStorage and IndexedDB, as one text."""
    body = """
        const values = [Object.values(localStorage), Object.values(sessionStorage)];
        await eachTable("readonly", async (table) => values.push(await answer(table.getAll())));
        return JSON.stringify(values);"""
    return _run(tab, body)


@contextmanager
def indexeddb_held_by(tab):
    """Meanwhile no other tab can use IndexedDB, so a save can begin but cannot finish."""
    body = """
        window.holding = true;
        await eachTable("readwrite", async (table) => {
            const keepBusy = () => { if (holding) table.count().onsuccess = keepBusy; };
            await answer(table.count());
            keepBusy();
        });"""
    _run(tab, body)
    yield
    tab.run("window.holding = false")
