// Playwright cannot drive a stock Firefox, so test_firefox.py has this script report what it sees.
import { createRequire } from "node:module";

const puppeteer = createRequire(new URL("../../web/", import.meta.url))("puppeteer-core");
const { executablePath, url, old, counter, countTo } = JSON.parse(process.argv[2]);
const browser = await puppeteer.launch({
  browser: "firefox",
  executablePath,
  protocolTimeout: 250_000,
});

async function newTab() {
  const page = await browser.newPage();
  await page.goto(url);
  await page.evaluate(async () => {
    window.portside = await import("/v3/index.js");
    window.dialog = await import("/v3/dialog.js");
  });
  return page;
}

try {
  const page = await newTab();
  const ported = await page.evaluate(async (text) => {
    localStorage.setItem("note-1", text);
    const drafts = portside.createStore({ domain: "note" });
    const { status, issues, persisted, error } = await drafts.open("note-1");
    const originals = (await drafts.copies("note-1")).map((copy) => copy.text);
    const stored = localStorage.getItem("note-1");
    return { status, codes: issues?.map(({ code }) => code), persisted, stored, originals, error };
  }, old);

  await page.evaluate(async () => {
    localStorage.setItem("ancient", '{"version":1}');
    const drafts = portside.createStore({ domain: "retired" });
    window.choosing = dialog.showRecovery(drafts, [await drafts.open("ancient")]);
  });
  const modal = await page.waitForSelector(">>> dialog[open]");
  const buttons = await modal.evaluate((element) =>
    [...element.querySelectorAll("button")]
      .filter((b) => b.checkVisibility())
      .map((b) => b.textContent),
  );
  await page.keyboard.press("Escape");
  const afterEscape = await page.evaluate(() =>
    choosing.then(() => localStorage.getItem("ancient")),
  );

  const tabs = [page, await newTab(), await newTab(), await newTab()];
  const counts = [];
  for (const size of [10, 200_000]) {
    const start = JSON.stringify({ ...JSON.parse(counter), text: "x".repeat(size) });
    await page.evaluate((text) => localStorage.setItem("note-1", text), start);
    for (const tab of tabs) {
      while ((await tab.evaluate(() => localStorage.getItem("note-1"))) !== start);
    }
    await Promise.all(tabs.map((tab) => tab.evaluate(`(${countTo})([250, {}])`)));
    await page.evaluate(`(${countTo})([1, {}])`); // One more, which brings this tab up to date.
    counts.push(await page.evaluate(() => JSON.parse(localStorage.getItem("note-1")).count - 1));
  }
  console.log(JSON.stringify({ ported, buttons, afterEscape, counts }));
} finally {
  await browser.close();
}
