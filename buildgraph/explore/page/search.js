import { counted, make } from "./dom.js";

/** @import { Graph } from "./graph.js" */

const MOST_FOUND = 12;

/**
 * The labels that hold every word: first those whose name is the last word or starts with it, and
 * among equals the most used.
 * @param {Graph} graph
 * @param {string} text
 */
function matching(graph, text) {
  const words = text.trim().split(/\s+/);
  const escaped = words.map((word) => word.replace(/[^\w]/g, "\\$&"));
  const patterns = escaped.map((word) => new RegExp(word, "i"));
  const last = words[words.length - 1].toLowerCase();
  const name = last.slice(Math.max(last.lastIndexOf(":"), last.lastIndexOf("/")) + 1);
  /** @type {{label: string, score: number}[]} */
  const best = [];
  let total = 0;
  graph.labels.forEach((label, rule) => {
    if (!patterns.every((pattern) => pattern.test(label))) return;
    total++;
    const own = label.slice(label.indexOf(":") + 1).toLowerCase();
    const closeness = label === words[0] ? 3 : Number(own === name) + Number(own.startsWith(name));
    const score = closeness * 1e9 + graph.up.starts[rule + 1] - graph.up.starts[rule];
    if (best.length < MOST_FOUND || score > best[MOST_FOUND - 1].score) {
      best.push({ label, score });
      best.sort((a, b) => b.score - a.score).splice(MOST_FOUND);
    }
  });
  return { labels: best.map(({ label }) => label), total };
}

/**
 * A combobox that offers labels as one types.
 * @param {Graph} graph
 * @param {string} id
 * @param {string} title
 * @param {string} value
 * @param {(label: string) => string} addressOf
 */
export function searchBox(graph, id, title, value, addressOf) {
  const input = make("input", {
    id,
    value,
    type: "search",
    role: "combobox",
    placeholder: title,
    autocomplete: "off",
    spellcheck: "false",
    "aria-label": title,
    "aria-autocomplete": "list",
    "aria-controls": `${id}-found`,
    "aria-expanded": "false",
  });
  const list = make("div", { id: `${id}-found`, role: "listbox", "aria-label": "Targets" });
  const status = make("small", { role: "status" });
  const popup = make("div", { class: "found", hidden: "" }, list, status);
  /** @type {HTMLAnchorElement[]} */
  let options = [];
  let chosen = 0;
  /** @param {number} place */
  const choose = (place) => {
    chosen = (place + options.length) % options.length;
    for (const [n, option] of options.entries()) option.ariaSelected = String(n === chosen);
    input.setAttribute("aria-activedescendant", options[chosen]?.id ?? "");
  };
  /** @param {boolean} isOpen */
  const open = (isOpen) => {
    popup.hidden = !isOpen;
    input.ariaExpanded = String(isOpen);
  };
  input.addEventListener("input", () => {
    const { labels, total } = matching(graph, input.value);
    options = labels.map((label, n) => {
      const role = { role: "option", tabindex: "-1", class: "label" };
      return make("a", { id: `${id}-${n}`, href: addressOf(label), ...role }, label);
    });
    list.replaceChildren(...options);
    status.textContent = total ? counted(total, "match", "matches") : "No target matches.";
    choose(0);
    open(input.value.trim() !== "");
  });
  input.addEventListener("keydown", (event) => {
    if (popup.hidden) return;
    if (event.key === "ArrowDown") choose(chosen + 1);
    else if (event.key === "ArrowUp") choose(chosen - 1);
    else if (event.key === "Enter") options[chosen]?.click();
    else if (event.key === "Escape") open(false);
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", () => open(false));
  popup.addEventListener("mousedown", (event) => event.preventDefault());
  list.addEventListener("click", () => open(false));
  return make("div", { class: "search" }, input, popup);
}
