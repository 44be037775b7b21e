"""Take docs/screenshot.png, of the demo. It looks best with the font Inter installed."""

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
        page = browser.new_page(viewport={"width": 1360, "height": 1240})
        page.goto(demo.address(server))
        for sample in ("old", "too-new", "lossy"):
            page.locator(f"#samples [value={sample}]").click()
            page.get_by_text("Planted in").wait_for()
        page.get_by_role("button", name="Open draft").click()
        page.get_by_text("Ported from").wait_for()
        page.get_by_role("button", name="Copies of").wait_for()
        page.mouse.move(0, 0)
        page.get_by_role("button", name="Dismiss").wait_for()
        page.screenshot(path=demo.ROOT / "docs" / "screenshot.png")
        server.shutdown()


if __name__ == "__main__":
    main()
