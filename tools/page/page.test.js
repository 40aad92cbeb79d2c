import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { openBrowser, serve } from "./browser.js";

/** @typedef {import("playwright-core").Page} Page */

const browser = await openBrowser();
const folder = mkdtempSync(join(tmpdir(), "deconv-page-"));
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * Opens the page of a command. The test fails if its script does, or if it asks another host for anything.
 * @param {import("node:test").TestContext} t
 * @param {string[]} args
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
async function open(t, args, options) {
  const program = await serve(args);
  const page = await browser.newPage(options);
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url().startsWith(program.url) || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    await program.kill();
    assert.deepEqual(faults, []);
  });
  await page.goto(program.url);
  return { page, program };
}

/** @type {(page: Page, text: string) => Promise<void>} */
const headline = (page, text) => page.locator("#headline").getByText(text, { exact: true }).waitFor();

/** @type {(page: Page) => Promise<string>} */
const plot = (page) =>
  page
    .getByRole("img", { name: "Constellation, after" })
    .evaluate((/** @type {HTMLCanvasElement} */ c) => c.toDataURL());

/** @param {Page} page */
async function moves(page) {
  const seen = new Set();
  for (let tries = 0; seen.size < 4; tries++) {
    assert.ok(tries < 200, "the plot stands still");
    seen.add(await plot(page));
    await page.waitForTimeout(100);
  }
}

/** @param {Page} page */
async function savedFilter(page) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Save filter").click()]);
  return readFileSync(await download.path(), "utf8");
}

test("the demo locks and moves, and the page outlives it", async (t) => {
  const { page, program } = await open(t, ["demo"]);
  await headline(page, "Locked");
  await page
    .locator("#large")
    .getByText(/^\d\d\.\d dB$/)
    .waitFor();
  await moves(page);

  await page.getByRole("button", { name: "Pause" }).click();
  const held = await plot(page);
  await page.waitForTimeout(1000);
  assert.ok((await plot(page)) === held, "the plot moves while paused");
  await page.getByRole("button", { name: "Resume" }).click();
  await moves(page);

  assert.equal(JSON.parse(await savedFilter(page)).format, "deconv-filter");

  await program.kill();
  await page.getByRole("alert").getByText("deconv has gone").waitFor();
  const again = await serve(["demo"], new URL(program.url).port);
  t.after(again.kill);
  await page.getByRole("alert").waitFor({ state: "hidden" });
  await moves(page);
});

test("a paused page keeps its filter, and tells of a restart", async (t) => {
  const { page, program } = await open(t, ["demo"]);
  await headline(page, "Locked");
  await page.getByRole("button", { name: "Pause" }).click();
  await page.getByRole("alert").getByText("Paused.").waitFor();
  const held = await savedFilter(page);

  await program.kill();
  const again = await serve(["demo"], new URL(program.url).port);
  t.after(again.kill);
  await page.getByRole("alert").getByText("deconv has restarted").waitFor();
  await page.locator("main.stale").waitFor();
  assert.equal(await savedFilter(page), held);
});

test("a short loss stays in the history, and a stall is not a lock", async (t) => {
  const { page, program } = await open(t, ["run", "-", "--format", "f32"]);
  /** Symbols with an echo, or for a gain of 0 only noise. @type {(count: number, gain: number) => Buffer} */
  const samples = (count, gain) => {
    const symbols = Array.from({ length: count + 1 }, () => gain * Math.sign(Math.random() - 0.5));
    const noise = () => 0.05 * (Math.random() + Math.random() + Math.random() + Math.random() - 2);
    return Buffer.from(
      Float32Array.from({ length: count }, (_, n) => symbols[n + 1] + 0.4 * symbols[n] + noise()).buffer,
    );
  };
  /** @returns {Promise<number[]>} the heights of the trend's points, from 0 to 1,000 */
  const lockedShares = async () => {
    const view = await (await fetch(`${program.url}view`)).json();
    const trend = view.trends.find((/** @type {{ title: string }} */ chart) => chart.title === "Locked");
    return (trend?.series[0]?.runs.flat() ?? []).filter((/** @type {number} */ _, /** @type {number} */ i) => i % 2);
  };
  program.input.write(samples(50_000, 1));
  const feeding = setInterval(() => program.input.write(samples(1000, 1)), 50);
  t.after(() => clearInterval(feeding));
  await headline(page, "Locked");
  await page.waitForTimeout(2000);
  const before = (await lockedShares()).length;

  // The loss and the recovery come in one write, so no instant that is sampled need show it.
  program.input.write(Buffer.concat([samples(20_000, 0), samples(10_000, 1)]));
  await page.waitForTimeout(2000);
  await headline(page, "Locked");
  const shares = (await lockedShares()).slice(before);
  assert.ok(Math.min(...shares) < 0.9 * Math.max(...shares), `no dip in ${shares}`);

  clearInterval(feeding);
  await headline(page, "Stalled");
  assert.equal(await page.locator("#large dd").textContent(), "–");
  assert.doesNotMatch((await page.locator("main").textContent()) ?? "", /2-PAM/);

  program.input.end();
  await page.getByRole("alert").getByText("The input has ended").waitFor();
  await program.ended;
  await page.waitForTimeout(1500);
  assert.match((await page.getByRole("alert").textContent()) ?? "", /The input has ended/);
});

test("a name stays text, and silence fits a phone in the dark", async (t) => {
  const name = `<img src=x onerror="throw 1">${"long".repeat(30)}.f32`;
  writeFileSync(join(folder, name), new Float32Array(600_000));
  const { page } = await open(t, ["run", join(folder, name), "--rate", "10k", "--realtime"], {
    viewport: { width: 360, height: 740 },
    colorScheme: "dark",
  });
  await headline(page, "Silent");
  assert.equal(await page.locator("#input").textContent(), name);
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  assert.match(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), /^rgb\(\d\d, \d\d, \d\d\)$/);
});
