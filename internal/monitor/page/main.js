// Asks the program for its view several times a second, and shows it. Whatever
// the program sends goes into the page as text, never as markup.

import { draw } from "./chart.js";

/**
 * @typedef {import("./chart.js").Chart} Chart
 * @typedef {{ label: string, text: string, large: boolean }} Fact
 * @typedef {{
 *   run: string, command: string, input: string, channel: string,
 *   ended: boolean, hasFilter: boolean, filter: string,
 *   headline: string, tone: string, verdict: string, notes: string[],
 *   facts: Fact[], charts: Chart[], trends: Chart[],
 * }} View
 */

/** Milliseconds between requests while all is well, and while it is not. */
const [period, retryPeriod] = [250, 1000];
/** Milliseconds after which a program that does not answer counts as gone. */
const patience = 3000;

/** @type {View | undefined} */
let shown;
let paused = false;
/** Whether the program said, when it last answered, that its input had ended. */
let ended = false;

/** @param {string} id */
function element(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * Leaves an unchanged text alone, so that it can be selected, and is read out once.
 * @type {(node: Element, text: string) => void}
 */
function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * Gives a parent a child for each item, with the two elements that tags name.
 * @template T
 * @param {Element} parent
 * @param {T[]} items
 * @param {[string, string, string]} tags the child's, then those of its own children
 * @param {(item: T, first: Element, second: Element, child: Element) => void} fill
 */
function list(parent, items, [outer, first, second], fill) {
  while (parent.children.length > items.length) parent.lastElementChild?.remove();
  while (parent.children.length < items.length) {
    parent
      .appendChild(document.createElement(outer))
      .append(document.createElement(first), document.createElement(second));
  }
  for (const [i, item] of items.entries()) {
    const child = parent.children[i];
    fill(item, child.children[0], child.children[1], child);
  }
}

/** @type {(id: string, facts: Fact[]) => void} */
function showFacts(id, facts) {
  list(element(id), facts, ["div", "dt", "dd"], (fact, label, value) => {
    write(label, fact.label);
    write(value, fact.text);
  });
}

/** @type {(id: string, charts: Chart[]) => void} */
function showCharts(id, charts) {
  list(element(id), charts, ["figure", "figcaption", "canvas"], (chart, caption, canvas, figure) => {
    write(caption, chart.title);
    figure.classList.toggle("paired", /, (before|after)$/.test(chart.title));
    canvas.setAttribute("role", "img");
    canvas.setAttribute("aria-label", chart.absent || chart.title);
    if (canvas instanceof HTMLCanvasElement) draw(canvas, chart);
  });
}

/** @param {View} view */
function show(view) {
  shown = view;
  const large = view.facts.filter((fact) => fact.large);
  const small = view.facts.filter((fact) => !fact.large);
  document.title = [view.headline, ...large.map((fact) => fact.text), view.input].join(" · ");
  write(element("command"), `deconv ${view.command}`);
  write(element("input"), view.channel ? `${view.input}, channel ${view.channel}` : view.input);
  element("filter").hidden = !view.hasFilter;
  element("filter").toggleAttribute("disabled", !view.filter);
  write(element("filter"), view.filter ? "Save filter" : "No filter yet");
  element("state").className = view.tone;
  write(element("headline"), view.headline);
  write(element("verdict"), view.verdict);
  write(element("notes"), view.notes.join(" "));
  showFacts("large", large);
  showFacts("facts", small);
  showCharts("charts", view.charts);
  showCharts("trends", view.trends);
}

/**
 * Says why the page is not live, or for "" that it is. What is stale is also greyed.
 * @type {(text: string, stale: boolean) => void}
 */
function notice(text, stale) {
  write(element("notice"), text);
  element("notice").hidden = !text;
  element("main").classList.toggle("stale", stale);
  if (stale) document.title = text;
}

const endedWords = "The input has ended. This is its result.";

/** @param {View} view the latest, which a paused page does not show */
function noticeOf(view) {
  if (!paused) notice(view.ended ? endedWords : "", false);
  else if (view.run === shown?.run) notice("Paused.", false);
  else notice("Paused on an earlier run. deconv has restarted since.", true);
}

/** Returns whether the program gave a view. */
async function update() {
  try {
    const response = await fetch("view", { signal: AbortSignal.timeout(patience) });
    if (!response.ok) {
      notice("deconv is waiting for its input.", true);
      return false;
    }
    /** @type {View} */
    const view = await response.json();
    ended = view.ended;
    if (!paused) show(view);
    noticeOf(view);
    return true;
  } catch {
    if (ended) notice(paused ? "Paused. The input has ended since." : endedWords, paused);
    else notice("deconv has gone. Trying to reconnect…", true);
    return false;
  }
}

async function poll() {
  const began = performance.now();
  const well = document.hidden || (await update());
  setTimeout(poll, well ? Math.max(period - (performance.now() - began), 0) : retryPeriod);
}

element("pause").addEventListener("click", () => {
  paused = !paused;
  write(element("pause"), paused ? "Resume" : "Pause");
});

// It saves the filter that goes with what is shown, also while that is paused or has gone.
element("filter").addEventListener("click", () => {
  const link = document.createElement("a");
  link.download = "filter.json";
  link.href = URL.createObjectURL(new Blob([shown?.filter ?? ""], { type: "application/json" }));
  link.click();
  URL.revokeObjectURL(link.href);
});

const redraw = () => shown && show(shown);
addEventListener("resize", redraw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
poll();
