// What the views share: one edge with its place, and the folders above a rule.
import { address, current, targetLink } from "./address.js";
import { make } from "./dom.js";
import { keyBelow, partName } from "./folders.js";

/** @import { Graph } from "./graph.js" */

/**
 * @param {Graph} graph
 * @param {number} edge
 * @param {"source" | "target" | "both"} ends
 */
export function edgeRow(graph, edge, ends) {
  const { attribute, condition, place } = graph.describeEdge(edge);
  const [source, target] = [graph.sources[edge], graph.targets[edge]];
  const change = current().get("graph") === "before" ? "edge removed" : "edge added";
  const mark = ends !== "both" && graph.mark(ends === "source" ? source : target);
  return make(
    "div",
    { class: "edge" },
    ends !== "target" && targetLink(graph.labels[source]),
    ends === "both" && " → ",
    ends !== "source" && targetLink(graph.labels[target]),
    graph.markedEdges.has(edge) && make("mark", {}, change),
    mark && make("mark", { title: mark }, current().has("graph") ? mark.split(" //")[0] : "marked"),
    make(
      "small",
      {},
      make("span", {}, attribute),
      condition && make("span", { class: "condition" }, `if ${condition}`),
      make("span", { class: "place" }, place),
    ),
  );
}

/**
 * Links to the folders that hold a label, down to a key.
 * @param {string} label
 * @param {string} last
 */
export function trail(label, last) {
  const links = [make("a", { href: address({}) }, "Overview")];
  for (let key = ""; label && key !== last; ) {
    const above = key;
    key = keyBelow(label, key);
    if (key === label) break;
    if (key !== "//") {
      links.push(make("a", { href: address({ folder: key }) }, partName(key, above)));
    }
  }
  return last !== "" && make("nav", { class: "trail", "aria-label": "Folders" }, links);
}
