import { address, amended, targetLink } from "./address.js";
import { counted, figure, longList, make } from "./dom.js";
import { edgeRow, trail } from "./edges.js";
import { groupAt, isUnder, partName, partsOf } from "./folders.js";
import { layersOf } from "./layers.js";
import { matrix, partLink } from "./matrix.js";

/** @import { Sized } from "./folders.js" */
/** @import { Graph } from "./graph.js" */

const MOST_ROWS = 40;

/**
 * @param {Graph} graph
 * @param {string} key
 * @param {boolean} withTests
 * @param {Hotspot[]} hotspots
 */
export function overview(graph, key, withTests, hotspots) {
  const group = groupAt(graph, key);
  const all = partsOf(graph, group, withTests);
  const ranked = byWeight(graph, all, withTests);
  const parts = ranked.linked.slice(0, MOST_ROWS);
  const weights = weightsOf(graph, parts, withTests);
  const layers = parts.length ? layersOf(weights) : [];
  const tests = make("input", { type: "checkbox", id: "tests", checked: withTests && "" });
  tests.addEventListener("change", () => {
    location.hash = amended({ tests: tests.checked ? "1" : "" });
  });
  const size = all.reduce((sum, part) => sum + part.size, 0);
  return [
    trail(graph.labels[group.start] ?? "", key),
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
        others("Not in the matrix, for lack of room", ranked.linked.slice(MOST_ROWS), key),
        others("With no edge to or from the others", ranked.apart, key),
      ),
      make(
        "aside",
        {},
        backEdges(parts, weights, layers.flat(), key),
        hotspotList(hotspots.filter(({ label }) => isUnder(label, key))),
      ),
    ),
  ];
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
 * Calls `visit` for each edge from one part to another.
 * @param {Graph} graph
 * @param {Group[]} parts
 * @param {boolean} withTests
 * @param {(user: number, used: number) => void} visit
 */
function crossings(graph, parts, withTests, visit) {
  const partOf = new Int32Array(graph.labels.length).fill(-1);
  parts.forEach(({ start, end }, part) => {
    for (let rule = start; rule < end; rule++) {
      if (graph.isCounted(rule, withTests)) partOf[rule] = part;
    }
  });
  for (const { start, end } of parts) {
    for (let edge = graph.down.starts[start]; edge < graph.down.starts[end]; edge++) {
      const user = partOf[graph.sources[edge]];
      const used = partOf[graph.targets[edge]];
      if (user >= 0 && used >= 0 && user !== used) visit(user, used);
    }
  }
}

/**
 * @param {Graph} graph
 * @param {Sized[]} parts
 * @param {boolean} withTests
 */
function byWeight(graph, parts, withTests) {
  const totals = parts.map(() => 0);
  crossings(graph, parts, withTests, (user, used) => {
    totals[user]++;
    totals[used]++;
  });
  const linked = [...parts.keys()].filter((n) => totals[n]).sort((a, b) => totals[b] - totals[a]);
  return { linked: linked.map((n) => parts[n]), apart: parts.filter((_, n) => !totals[n]) };
}

/**
 * @param {Graph} graph
 * @param {Sized[]} parts
 * @param {boolean} withTests
 */
function weightsOf(graph, parts, withTests) {
  const weights = parts.map(() => parts.map(() => 0));
  crossings(graph, parts, withTests, (user, used) => weights[user][used]++);
  return weights;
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

/** @param {Hotspot[]} hotspots */
function hotspotList(hotspots) {
  const rows = hotspots.slice(0, 10).map(({ label, commits, tests, targets, advice }) => {
    const reach = `reaches ${counted(tests, "test")} and ${counted(targets, "target")}`;
    return make(
      "li",
      {},
      targetLink(label),
      make("small", {}, commits === null ? reach : `${counted(commits, "commit")}; ${reach}`),
      advice && make("code", {}, advice),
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
    const [user, target] = [graph.sources[edge], graph.targets[edge]];
    const areCounted = graph.isCounted(user, withTests) && graph.isCounted(target, withTests);
    if (target >= to.start && target < to.end && areCounted) edges.push(edge);
  }
  return [
    trail(graph.labels[from.start] ?? "", users),
    make("h1", {}, partLink(from, ""), " uses ", partLink(to, "")),
    make("p", { class: "facts" }, counted(edges.length, "edge")),
    longList(edges, (edge) => edgeRow(graph, edge, "both")),
  ];
}
