import { address, amended, current } from "./address.js";
import { counted, make } from "./dom.js";
import { Graph } from "./graph.js";
import { between, overview } from "./overview.js";
import { searchBox } from "./search.js";
import { changeView, focus, pathView } from "./targets.js";

/** @returns {Promise<Data>} */
async function readData() {
  const packed = atob(document.getElementById("data")?.textContent ?? "");
  const bytes = new Uint8Array(packed.length);
  for (let n = 0; n < bytes.length; n++) bytes[n] = packed.charCodeAt(n);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const data = await readData();
const graphs = new Map(Object.entries(data.graphs).map(([name, each]) => [name, new Graph(each)]));
const [header, main] = document.querySelectorAll("header, main");

/**
 * @param {string} href
 * @param {string} text
 * @param {boolean} isCurrent
 */
function tab(href, text, isCurrent) {
  return make("a", { href, id: `tab-${text}`, "aria-current": isCurrent && "page" }, text);
}

/** The links to the two states keep the view, and follow a rule that moves. */
function states(/** @type {string} */ shown) {
  return ["before", "after"].map((graph, side) => {
    const names = new Map(data.moved.map((pair) => [pair[1 - side], pair[side]]));
    const ends = graph === shown ? [] : [...current()].filter(([, label]) => names.has(label));
    const followed = Object.fromEntries(ends.map(([key, label]) => [key, names.get(label) ?? ""]));
    return tab(amended({ ...followed, graph }), side ? "After" : "Before", graph === shown);
  });
}

function whatIsPartial() {
  const { errors, gaps } = data;
  const summary = errors.length
    ? `Partial: ${counted(errors.length, "error")}`
    : "What is not shown";
  const items = [...errors, ...gaps].map((text) => make("li", {}, text));
  const kind = { class: errors.length ? "partial errors" : "partial" };
  return (
    items.length > 0 && make("details", kind, make("summary", {}, summary), make("ul", {}, items))
  );
}

/**
 * @param {Graph} graph
 * @param {string} state
 */
function contents(graph, state) {
  const view = current();
  /** @param {string} key */
  const value = (key) => view.get(key) ?? "";
  if (view.has("target")) return focus(graph, value("target"));
  if (value("view") === "path") return pathView(graph, value("from"), value("to"));
  if (value("view") === "change" && data.change) return changeView(graph, data.change, state);
  if (view.has("users")) return between(graph, value("users"), value("used"), view.has("tests"));
  return overview(graph, value("folder"), view.has("tests"), data.hotspots);
}

function draw() {
  const view = current();
  const asked = view.get("graph") ?? "";
  const state = graphs.has(asked) ? asked : graphs.has("now") ? "now" : "after";
  const graph = /** @type {Graph} */ (graphs.get(state));
  const name = view.get("view") ?? "";
  const focused = document.activeElement?.id;
  const tabs = make(
    "nav",
    { "aria-label": "Views" },
    tab(address({}), "Overview", !name && !view.has("target")),
    tab(address({ view: "path" }), "Path", name === "path"),
    data.change && tab(address({ view: "change" }), "Change", name === "change"),
  );
  header.replaceChildren(
    make("div", { class: "name" }, make("strong", {}, data.name), make("code", {}, data.query)),
    tabs,
    ...(graphs.size > 1 ? [make("nav", { "aria-label": "States" }, states(state))] : []),
    searchBox(graph, "search", "Search targets ( / )", "", (target) => address({ target })),
  );
  main.replaceChildren(make("div", {}, whatIsPartial(), contents(graph, state)));
  document.title = `${main.querySelector("h1")?.textContent} · ${data.name}`;
  const isKept = focused && focused !== "search" && !/^tab-(Overview|Path|Change)$/.test(focused);
  const next = (isKept && document.getElementById(focused)) || /** @type {HTMLElement} */ (main);
  next.focus({ preventScroll: true });
}

addEventListener("hashchange", draw);
addEventListener("click", ({ target }) => {
  // Back restores the old position, and a link starts at the top.
  if (target instanceof Element && target.closest("main a, .found a")) {
    requestAnimationFrame(() => scrollTo(0, 0));
  }
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && !(event.target instanceof HTMLInputElement)) {
    document.getElementById("search")?.focus();
    event.preventDefault();
  }
});
draw();
