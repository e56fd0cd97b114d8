// The rules of a folder are one run, so its end is found by bisection, with no pass over its labels.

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
 * The test of whether a label lies under a key.
 * @param {string} key
 * @returns {(label: string) => boolean}
 */
export function under(key) {
  if (isRuleKey(key)) return (label) => label === key;
  const own = key.endsWith("/") ? `${key.slice(0, -1)}:` : key;
  return (label) => label.startsWith(key) || label.startsWith(own);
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
  /** @type {Group | undefined} */
  let group = { key: "", start: 0, end: graph.labels.length };
  while (group && group.key !== key) {
    group = runsIn(graph, group).find((run) => under(run.key)(key));
  }
  return group ?? { key, start: 0, end: 0 };
}

/**
 * @param {Graph} graph
 * @param {Group} group
 * @returns {Group[]}
 */
function runsIn({ labels }, group) {
  const runs = [];
  for (let start = group.start, end = start; start < group.end; start = end) {
    const key = keyBelow(labels[start], group.key);
    const isUnder = under(key);
    end = group.end;
    for (let last = start; last + 1 < end; ) {
      const middle = (last + end) >> 1;
      if (isUnder(labels[middle])) last = middle;
      else end = middle;
    }
    runs.push({ key, start, end });
  }
  return runs;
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
function directParts(graph, group, withTests) {
  const parts = runsIn(graph, group).map((run) => ({ ...run, ...graph.sizes(run, withTests) }));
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
