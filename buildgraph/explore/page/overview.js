import { address, amended, targetLink } from "./address.js";
import { counted, figure, longList, make } from "./dom.js";
import { edgeRow, trail } from "./edges.js";
import { groupAt, partName, partsOf, under } from "./folders.js";
import { layersOf } from "./layers.js";
import { matrix, partLink } from "./matrix.js";

/** @import { Sized } from "./folders.js" */
/** @import { Graph } from "./graph.js" */

const MOST_ROWS = 40;
const MOST_HOTSPOTS = 10;

/**
 * @param {Graph} graph
 * @param {string} key
 * @param {boolean} withTests
 * @param {Hotspot[]} hotspots
 */
export function overview(graph, key, withTests, hotspots) {
  const group = groupAt(graph, key);
  const all = partsOf(graph, group, withTests);
  const { linked, apart, weights } = crossings(graph, group, all, withTests);
  const parts = linked.slice(0, MOST_ROWS);
  const layers = parts.length ? layersOf(weights) : [];
  const tests = make("input", { type: "checkbox", id: "tests", checked: withTests && "" });
  tests.addEventListener("change", () => {
    location.hash = amended({ tests: tests.checked ? "1" : "" });
  });
  const size = all.reduce((sum, part) => sum + part.size, 0);
  return [
    trail(firstLabel(graph, group), key),
    make("h1", {}, key ? key.replace(/([^/])[/:]$/, "$1") : "Overview"),
    make(
      "p",
      { class: "facts" },
      make("span", {}, counted(size, "rule")),
      make("label", {}, tests, " with tests and testonly rules"),
    ),
    make(
      "div",
      { class: "overview" },
      make(
        "section",
        {},
        parts.length > 0 && [
          make("h2", {}, "Layers"),
          legend(),
          matrix(parts, weights, layers, key),
        ],
        others("Not in the matrix, for lack of room", linked.slice(MOST_ROWS), key),
        others("With no edge to or from the others", apart, key),
      ),
      make("aside", {}, backEdges(parts, weights, layers.flat(), key), hotspotList(hotspots, key)),
    ),
  ];
}

/**
 * @param {Graph} graph
 * @param {Group} group
 */
function firstLabel(graph, { start, end }) {
  return start < end ? graph.labels[start] : "";
}

function legend() {
  return make(
    "p",
    { class: "note" },
    "A number counts the edges from its row to its column. Each layer uses those below it. ",
    make("span", { class: "back" }, "Back edges"),
    " point up, and lie under the diagonal.",
  );
}

/**
 * The parts that have edges to others, those with most first, and the edges among the first of them.
 * @param {Graph} graph
 * @param {Group} group
 * @param {Sized[]} parts
 * @param {boolean} withTests
 */
function crossings(graph, group, parts, withTests) {
  const partOf = new Int32Array(graph.labels.length).fill(-1);
  for (const [part, { start, end }] of parts.entries()) partOf.fill(part, start, end);
  for (let rule = group.start; rule < group.end; rule++) {
    if (!graph.isCounted(rule, withTests)) partOf[rule] = -1;
  }
  const rows = parts.map((part, n) => edgesFrom(graph, part, n, partOf));
  const totals = parts.map(() => 0);
  for (const [user, row] of rows.entries()) {
    for (const [used, weight] of row) {
      totals[user] += weight;
      totals[used] += weight;
    }
  }
  const linked = [...parts.keys()].filter((n) => totals[n]).sort((a, b) => totals[b] - totals[a]);
  const shown = linked.slice(0, MOST_ROWS);
  return {
    linked: linked.map((n) => parts[n]),
    apart: parts.filter((_, n) => !totals[n]),
    weights: shown.map((user) => shown.map((used) => rows[user].get(used) ?? 0)),
  };
}

/**
 * The number of edges from one part to each other.
 * @param {Graph} graph
 * @param {Group} part
 * @param {number} own
 * @param {Int32Array} partOf
 */
function edgesFrom({ down, sources, targets }, { start, end }, own, partOf) {
  /** @type {Map<number, number>} */
  const row = new Map();
  for (let edge = down.starts[start], last = down.starts[end]; edge < last; edge++) {
    const used = partOf[targets[edge]];
    if (used >= 0 && used !== own && partOf[sources[edge]] >= 0) {
      row.set(used, (row.get(used) ?? 0) + 1);
    }
  }
  return row;
}

/**
 * @param {string} title
 * @param {Sized[]} parts
 * @param {string} within
 */
function others(title, parts, within) {
  const list = longList(parts, (part) => partLink(part, within), "chips");
  return parts.length > 0 && [make("h3", {}, `${title}: ${figure(parts.length)}`), list];
}

/**
 * @param {Sized[]} parts
 * @param {number[][]} weights
 * @param {number[]} order
 * @param {string} within
 */
function backEdges(parts, weights, order, within) {
  const pairs = order
    .flatMap((user, place) => order.slice(0, place).map((used) => [user, used]))
    .filter(([user, used]) => weights[user][used])
    .sort(([a, b], [c, d]) => weights[c][d] - weights[a][b]);
  const rows = pairs.slice(0, 8).map(([user, used]) => {
    const [users, usedKey] = [parts[user].key, parts[used].key];
    const text = `${partName(users, within)} → ${partName(usedKey, within)}`;
    return make(
      "li",
      {},
      make("a", { href: address({ users, used: usedKey }), class: "label" }, text),
      make(
        "small",
        {},
        `${counted(weights[user][used], "edge")}; ${figure(weights[used][user])} the other way`,
      ),
    );
  });
  const more = pairs.length > rows.length && `${pairs.length - rows.length} more in the matrix.`;
  const note = make("p", { class: "note" }, pairs.length ? more : "None: every edge points down.");
  return (
    order.length > 0 && [make("h2", {}, "Back edges"), make("ul", { class: "rows" }, rows), note]
  );
}

/**
 * @param {Hotspot[]} hotspots
 * @param {string} key
 */
function hotspotList(hotspots, key) {
  const [isUnder, first] = [under(key), /** @type {Hotspot[]} */ ([])];
  for (let n = 0; n < hotspots.length && first.length < MOST_HOTSPOTS; n++) {
    if (isUnder(hotspots[n].label)) first.push(hotspots[n]);
  }
  const rows = first.map(({ label, commits, tests, targets, advice }) => {
    const reach = `reaches ${counted(tests, "test")} and ${counted(targets, "target")}`;
    return make(
      "li",
      {},
      targetLink(label),
      make("small", {}, commits === null ? reach : `${counted(commits, "commit")}; ${reach}`),
      advice && [make("small", { class: "gain" }, `${advice[0]}:`), make("code", {}, advice[1])],
    );
  });
  return rows.length > 0 && [make("h2", {}, "Hotspots"), make("ol", { class: "rows" }, rows)];
}

/**
 * The edges behind one cell of the matrix.
 * @param {Graph} graph
 * @param {string} users
 * @param {string} used
 * @param {boolean} withTests
 */
export function between(graph, users, used, withTests) {
  const [from, to] = [groupAt(graph, users), groupAt(graph, used)];
  const edges = [];
  for (let edge = graph.down.starts[from.start]; edge < graph.down.starts[from.end]; edge++) {
    const target = graph.targets[edge];
    if (target < to.start || target >= to.end || !graph.isCounted(target, withTests)) continue;
    if (graph.isCounted(graph.sources[edge], withTests)) edges.push(edge);
  }
  return [
    trail(firstLabel(graph, from), users),
    make("h1", {}, partLink(from, ""), " uses ", partLink(to, "")),
    make("p", { class: "facts" }, counted(edges.length, "edge")),
    longList(edges, (edge) => edgeRow(graph, edge, "both")),
  ];
}
