/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Strings become text nodes, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | false | undefined>} attributes
 * @param {(Child | Child[])[]} children
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const name in attributes) {
    const value = attributes[name];
    if (typeof value === "string") element.setAttribute(name, value);
  }
  for (const child of children) {
    if (Array.isArray(child)) element.append(...child.filter(isShown));
    else if (child) element.append(child);
  }
  return element;
}

/**
 * @param {Child} child
 * @returns {child is Node | string}
 */
function isShown(child) {
  return Boolean(child);
}

const numbers = new Intl.NumberFormat("en");

/** @param {number} number */
export function figure(number) {
  return numbers.format(number);
}

/**
 * @param {number} number
 * @param {string} one
 */
export function counted(number, one, many = `${one}s`) {
  return `${figure(number)} ${number === 1 ? one : many}`;
}

/**
 * A list that grows on request, so that a view opens at once however long it is.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} draw
 */
export function longList(items, draw, kind = "rows") {
  const list = make("ul", { class: kind });
  const more = make("button", { type: "button" });
  const grow = () => {
    const shown = list.childElementCount;
    list.append(...items.slice(shown, 50 + 2 * shown).map((item) => make("li", {}, draw(item))));
    more.textContent = `Show more (${figure(items.length - list.childElementCount)} left)`;
    more.hidden = list.childElementCount === items.length;
    return list.children[shown];
  };
  more.addEventListener("click", () => grow()?.querySelector("a")?.focus());
  grow();
  return make("div", {}, list, more);
}
