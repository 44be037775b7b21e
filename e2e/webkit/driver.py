"""Drives WebKitGTK over WebDriver, since Playwright drives only its own build of WebKit.

`Browser` and `Page` have the few methods of Playwright's context and page that `Tab` calls, so the
store's tests run here as they are.
"""

import json
import os
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection

from e2e.store.tab import until

ESCAPE_KEY = "\ue00c"
# The source is written into the script, because the page's CSP forbids `eval`.
_EVALUATE = """
    return (async () => { %s })()
        .then((value) => (typeof value === "function" ? value(JSON.parse(arguments[0])) : value))
        .then((value) => ({ value }), (error) => ({ error: `${error}` }))
        .then(JSON.stringify);
"""
_COLLECT_ERRORS = """() => {
    window.uncaught = [];
    addEventListener("error", (event) => uncaught.push(event.message));
    addEventListener("unhandledrejection", (event) => uncaught.push(`${event.reason}`));
}"""


class WebDriverError(Exception):
    pass


class ScriptSyntaxError(WebDriverError):
    """`evaluate` catches what a script throws, so a "javascript error" means it never ran."""


class Browser:
    def __init__(self, port):
        self._port, self._path = port, "/session"
        self.pages = []
        capabilities = {"alwaysMatch": {"timeouts": {"script": 120_000}}}
        self._path += "/" + self.send("POST", "", capabilities=capabilities)["sessionId"]
        # The first window stays blank and open, because a session ends with its last window.
        self._blank = self._current = self.send("GET", "/window")

    def send(self, method, path, **body):
        connection = HTTPConnection("127.0.0.1", self._port, timeout=150)
        try:
            connection.request(method, self._path + path, json.dumps(body) if body else None)
            response = connection.getresponse()
            value = json.load(response)["value"]
        finally:
            connection.close()
        if response.status != 200:
            kind = ScriptSyntaxError if value["error"] == "javascript error" else WebDriverError
            raise kind(f"{value['error']}: {value['message']}")
        return value

    def switch_to(self, window):
        if window != self._current:
            self.send("POST", "/window", handle=window)
            self._current = window

    def new_page(self):
        self.switch_to(self._blank)
        self.pages.append(Page(self, self.send("POST", "/window/new", type="window")["handle"]))
        return self.pages[-1]


class Page:
    def __init__(self, browser, window):
        self._browser, self._window = browser, window
        self._error_listeners = []

    def _send(self, method, path, **body):
        self._browser.switch_to(self._window)
        return self._browser.send(method, path, **body)

    def on(self, event, listener):
        """WebDriver sends no events, so the listener hears of errors when the page closes."""
        assert event == "pageerror"
        self._error_listeners.append(listener)

    def goto(self, url):
        self._send("POST", "/url", url=url)
        self.evaluate(_COLLECT_ERRORS)

    def evaluate(self, source, argument=None):
        """Gives the awaited value of an expression or a function's result. Statements give None."""

        def run(body):
            script, arguments = _EVALUATE % body, [json.dumps(argument)]
            return json.loads(self._send("POST", "/execute/sync", script=script, args=arguments))

        try:
            outcome = run(f"return ({source})")
        except ScriptSyntaxError:
            outcome = run(source)
        assert "error" not in outcome, outcome["error"]
        return outcome.get("value")

    def click(self, find):
        """A real click on the element that the expression `find` gives."""
        element = self._send("POST", "/execute/sync", script=f"return {find}", args=[])
        move = {"type": "pointerMove", "origin": element, "x": 0, "y": 0}
        press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._perform("pointer", [move, *press])

    def press(self, key):
        self._perform("key", [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")])

    def _perform(self, device, actions):
        self._send("POST", "/actions", actions=[{"type": device, "id": device, "actions": actions}])

    def close(self):
        for error in self.evaluate("window.uncaught ?? []"):
            for listener in self._error_listeners:
                listener(error)
        self._send("DELETE", "/window")
        self._browser.pages.remove(self)


@contextmanager
def launch_webkit():
    with ExitStack() as stack:

        def start(*command, **options):
            process = stack.enter_context(subprocess.Popen(command, **options))
            stack.callback(process.terminate)
            return process

        # Xvfb picks a free display, and prints its number once it is ready.
        xvfb = start("Xvfb", "-displayfd", "1", "-nolisten", "tcp", stdout=subprocess.PIPE)
        display = f":{int(xvfb.stdout.readline())}"
        port = _free_port()
        start("WebKitWebDriver", f"--port={port}", env={**os.environ, "DISPLAY": display})
        until(lambda: _is_listening(port))
        browser = Browser(port)
        stack.callback(browser.send, "DELETE", "")
        yield browser


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
