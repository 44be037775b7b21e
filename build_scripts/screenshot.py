"""Take docs/screenshot.png, of the demo."""

import shutil
import threading

import demo
from playwright.sync_api import sync_playwright


def main() -> None:
    site = demo.ROOT / "build" / "demo"
    demo.build(site)
    with demo.listen(site) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1360, "height": 1090})
        page.goto(demo.address(server))
        page.get_by_role("button", name="Lossy").click()
        page.get_by_role("button", name="Open draft").click()
        page.get_by_text("written back").wait_for()
        page.get_by_role("button", name="Dismiss").wait_for()
        page.screenshot(path=demo.ROOT / "docs" / "screenshot.png")
        server.shutdown()


if __name__ == "__main__":
    main()
