// Playwright cannot drive a stock Firefox, so test_lean.py has this script ask for it.
import { createRequire } from "node:module";

const puppeteer = createRequire(new URL("../../web/", import.meta.url))("puppeteer-core");
const { executablePath, url, ask, texts } = JSON.parse(process.argv[2]);
const browser = await puppeteer.launch({ browser: "firefox", executablePath });
try {
  const page = await browser.newPage();
  await page.goto(url);
  await page.evaluate("import('/porters/index.js').then((bundle) => { window.portside = bundle })");
  console.log(JSON.stringify(await page.evaluate(`(${ask})(${JSON.stringify(texts)})`)));
} finally {
  await browser.close();
}
