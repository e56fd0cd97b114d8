// The views of single rules: one in focus, the path between two, and those that a change marks.
import { address, amended, targetLink } from "./address.js";
import { counted, figure, longList, make } from "./dom.js";
import { edgeRow, trail } from "./edges.js";
import { searchBox } from "./search.js";

/** @import { Graph } from "./graph.js" */

/**
 * @param {Graph} graph
 * @param {string} label
 */
export function focus(graph, label) {
  const rule = graph.numbers.get(label);
  if (rule === undefined) return [make("h1", {}, label), absent(label)];
  const { kind, place } = graph.describe(rule);
  const users = graph.walk(rule, "up").rules;
  const tests = users.filter((user) => graph.isTest(user)).length;
  const below = graph.walk(rule, "down").rules.length;
  /** @type {(title: string, way: "up" | "down", note: string) => HTMLElement} */
  const side = (title, way, note) => {
    const edges = graph.edgesAt(rule, way);
    return make(
      "section",
      { "aria-label": title },
      make("h2", {}, `${title}: ${counted(edges.length, "edge")}`),
      make("p", { class: "note" }, note),
      longList(edges, (edge) => edgeRow(graph, edge, way === "up" ? "source" : "target")),
    );
  };
  const isSelected = graph.isCounted(rule, true);
  return [
    trail(label, label),
    make("h1", {}, label),
    make(
      "p",
      { class: "facts" },
      make("span", {}, kind),
      place && make("span", { class: "place" }, place),
      graph.mark(rule) && make("mark", {}, graph.mark(rule)),
      make("a", { href: address({ view: "path", from: label }) }, "Path from here"),
      make("a", { href: address({ view: "path", to: label }) }, "Path to here"),
    ),
    make(
      "div",
      { class: "sides" },
      side(
        "Users",
        "up",
        `${counted(users.length, "rule")}, directly or not; ${counted(tests, "test")} among them.`,
      ),
      side(
        "Dependencies",
        "down",
        isSelected
          ? `${counted(below, "rule")}, directly or not.`
          : "Not shown: the query leaves it out.",
      ),
    ),
  ];
}

/** @param {string} label */
function absent(label) {
  return make("p", { class: "note" }, `This graph has no rule ${label}.`);
}

/**
 * @param {Graph} graph
 * @param {string} from
 * @param {string} to
 */
export function pathView(graph, from, to) {
  /** @type {(end: string, title: string, value: string) => HTMLElement} */
  const box = (end, title, value) =>
    searchBox(graph, end, title, value, (label) => amended({ [end]: label }));
  return [
    make("h1", {}, "Path between two targets"),
    make("div", { class: "sides" }, box("from", "From", from), box("to", "To", to)),
    ...(from && to ? hops(graph, from, to) : []),
  ];
}

/**
 * @param {Graph} graph
 * @param {string} from
 * @param {string} to
 */
function hops(graph, from, to) {
  const [start, goal] = [graph.numbers.get(from), graph.numbers.get(to)];
  if (start === undefined || goal === undefined) return [absent(start === undefined ? from : to)];
  const forward = graph.path(start, goal);
  const edges = forward.length ? forward : graph.path(goal, start);
  if (!edges.length) return [make("p", {}, "Neither depends on the other, within this graph.")];
  const summary = forward.length
    ? `A shortest path has ${counted(edges.length, "edge")}:`
    : `${from} does not depend on ${to}, but there is a path the other way:`;
  const first = make("li", {}, targetLink(graph.labels[graph.sources[edges[0]]]));
  const rest = edges.map((edge) => make("li", {}, edgeRow(graph, edge, "target")));
  return [make("p", {}, summary), make("ol", { class: "rows path" }, first, rest)];
}

/**
 * @param {Graph} graph
 * @param {string} change
 * @param {string} state "now", "before" or "after".
 */
export function changeView(graph, change, state) {
  const rules = [...graph.labels.keys()].filter((rule) => graph.mark(rule));
  const tests = rules.filter((rule) => graph.isTest(rule)).length;
  const edges = [...graph.markedEdges];
  /** @param {number} rule */
  const row = (rule) =>
    make("div", {}, targetLink(graph.labels[rule]), make("small", {}, graph.mark(rule)));
  if (state === "now") {
    return [
      make("h1", {}, `Affected ${change}`),
      make(
        "p",
        { class: "facts" },
        `${counted(rules.length, "rule")}, ${counted(tests, "test")} among them`,
      ),
      longList(rules, row),
    ];
  }
  const verb = state === "before" ? "removed" : "added";
  return [
    make("h1", {}, `The graph ${state} ${change}`),
    make(
      "div",
      { class: "sides" },
      make(
        "section",
        {},
        make("h2", {}, `Rules moved or ${verb}: ${figure(rules.length)}`),
        longList(rules, row),
      ),
      make(
        "section",
        {},
        make("h2", {}, `Edges ${verb}: ${figure(edges.length)}`),
        longList(edges, (edge) => edgeRow(graph, edge, "both")),
      ),
    ),
  ];
}
