import { readFileSync } from "node:fs";
import { AxeBuilder } from "@axe-core/playwright";
import { expect, test } from "@playwright/test";

const LOOKS = /** @type {const} */ ([
  { name: "phone", colorScheme: "light", width: 360 },
  { name: "dark", colorScheme: "dark", width: 1280 },
]);

/** The console in a browser. */
export class ConsolePage {
  /** @type {string[]} What must never happen: script errors, breaches of the policy, alerts and foreign requests. */
  faults = [];

  /**
   * @param {import("@playwright/test").Page} page
   * @param {string} origin
   */
  constructor(page, origin) {
    this.page = page;
    this.headline = page.getByRole("heading", { level: 1 });
    this.notice = page.locator(".notice");
    this.dialog = page.getByRole("dialog");
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("dialog", (alert) => this.faults.push(alert.message()));
    page.on("console", (line) => line.text().includes("Content Security Policy") && this.faults.push(line.text()));
    page.on("request", (request) => request.url().startsWith(origin) || this.faults.push(request.url()));
  }

  /**
   * Opens the page, with its polls four times as frequent, so that the tests spend less time waiting for them.
   *
   * @param {string} url
   */
  async open(url) {
    await this.page.addInitScript(() => {
      const later = setTimeout;
      const sooner = (/** @type {() => void} */ run, ms = 0) => later(run, ms >= 2000 ? ms / 4 : ms);
      Reflect.set(window, "setTimeout", sooner);
    });
    await this.page.goto(url);
  }

  /** @param {string} name */
  panel(name) {
    return this.page.getByRole("region", { name, exact: true });
  }

  /** @param {string} name */
  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  /** @param {string} title */
  chart(title) {
    return this.page.getByRole("figure", { name: title });
  }

  /** @param {string} script */
  async run(script) {
    await this.page.getByRole("textbox", { name: "SQL" }).fill(script);
    await this.page.keyboard.press("Control+Enter");
    await expect(this.button("Run")).toBeEnabled();
  }

  /**
   * Two clicks on one spot, between which the page has time to change.
   *
   * @param {import("@playwright/test").Locator} first
   * @param {import("@playwright/test").Locator} second what the second click hits
   */
  async doubleClick(first, second) {
    await first.click();
    await second.hover();
    await this.page.mouse.down({ clickCount: 2 });
    await this.page.mouse.up({ clickCount: 2 });
  }

  /** Resolves to the content of the file that the open dialog offers. */
  async download() {
    const [file] = await Promise.all([this.page.waitForEvent("download"), this.button("Download all").click()]);
    return readFileSync(await file.path(), "utf8");
  }

  /**
   * Checks that the page is accessible and fits its window in each look, and leaves a screenshot of each.
   *
   * @param {string} scene
   */
  async inspect(scene) {
    for (const { name, colorScheme, width } of LOOKS) {
      await this.page.emulateMedia({ colorScheme });
      await this.page.setViewportSize({ width, height: 900 });
      await this.page.evaluate(() => scrollTo(0, 0));
      await this.page.screenshot({
        path: `${test.info().project.outputDir}/${scene}-${name}.png`,
        fullPage: !(await this.dialog.isVisible()),
      });
      expect(await this.page.evaluate(() => document.documentElement.scrollWidth), name).toBeLessThanOrEqual(width);
      const { violations } = await new AxeBuilder({ page: this.page })
        .withTags(["wcag2a", "wcag21aa", "wcag2aa"])
        .analyze();
      expect
        .soft(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${name}, ${id}: ${html}`)))
        .toEqual([]);
    }
    await this.page.emulateMedia({ colorScheme: "light" });
  }
}
