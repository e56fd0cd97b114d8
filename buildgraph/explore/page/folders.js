/** @import { Graph } from "./graph.js" */

/** @typedef {Group & {size: number, marked: number}} Sized */

const DOMINANT = 0.6;
const FITTING = 40;

/**
 * The key of the folder, package or rule that holds a label, one level below a key.
 * @param {string} label
 * @param {string} key
 */
export function keyBelow(label, key) {
  const colon = label.indexOf(":");
  if (key === "") return label.slice(0, label.indexOf("//") + 2);
  if (key.endsWith(":")) return label;
  if (colon <= key.length) return label.slice(0, colon + 1);
  const slash = label.indexOf("/", key.length);
  return `${label.slice(0, slash < 0 || slash > colon ? colon : slash)}/`;
}

/**
 * @param {string} label
 * @param {string} key
 */
export function isUnder(label, key) {
  if (isRuleKey(key)) return label === key;
  return label.startsWith(key) || (key.endsWith("/") && label.startsWith(`${key.slice(0, -1)}:`));
}

/** @param {string} key */
export function isRuleKey(key) {
  return key.includes(":") && !key.endsWith(":");
}

/**
 * @param {Graph} graph
 * @param {string} key
 * @returns {Group}
 */
export function groupAt(graph, key) {
  const start = graph.labels.findIndex((label) => isUnder(label, key));
  let end = start;
  while (end >= 0 && end < graph.labels.length && isUnder(graph.labels[end], key)) end++;
  return { key, start, end };
}

/**
 * The parts of a group. One that holds most of it is opened too, as it would say little alone.
 * @param {Graph} graph
 * @param {Group} group
 * @param {boolean} withTests
 */
export function partsOf(graph, group, withTests) {
  let parts = directParts(graph, group, withTests);
  const total = parts.reduce((sum, part) => sum + part.size, 0);
  for (;;) {
    const large = parts.find((part) => part.size > DOMINANT * total && !isRuleKey(part.key));
    const inner = large ? directParts(graph, large, withTests) : [];
    const isTooFine = large?.key.endsWith(":") || parts.length + inner.length > FITTING;
    if (!large || (parts.length > 1 && isTooFine && large.key !== "//")) return parts;
    parts = parts.flatMap((part) => (part === large ? inner : [part]));
  }
}

/**
 * @param {Graph} graph
 * @param {Group} group
 * @param {boolean} withTests
 */
function directParts(graph, { key, start, end }, withTests) {
  /** @type {Sized[]} */
  const parts = [];
  /** @type {Sized | undefined} */
  let part;
  for (let rule = start; rule < end; rule++) {
    const below = keyBelow(graph.labels[rule], key);
    if (part?.key !== below) {
      part = { key: below, start: rule, end: rule, size: 0, marked: 0 };
      parts.push(part);
    }
    part.end++;
    if (graph.isCounted(rule, withTests)) {
      part.size++;
      if (graph.mark(rule)) part.marked++;
    }
  }
  return parts.filter(({ size }) => size);
}

/**
 * How a part is called within a group.
 * @param {string} key
 * @param {string} within
 */
export function partName(key, within = "") {
  const top = within || "//";
  if (key.endsWith(":") && (key === `${top}:` || `${key.slice(0, -1)}/` === top)) {
    return key === "//:" ? "(root package)" : "(own rules)";
  }
  const name = key.startsWith(top) && key !== top ? key.slice(top.length) : key;
  return name.endsWith(":") ? `${name.slice(0, -1)} (own rules)` : name.replace(/([^/])\/$/, "$1");
}
