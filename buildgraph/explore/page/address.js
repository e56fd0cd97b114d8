// The address holds the whole view, so Back, reloading and a shared link need no other state.
import { make } from "./dom.js";

const SETTINGS = ["graph", "tests"];

let parsed = { hash: "", view: new URLSearchParams() };

export function current() {
  const { hash } = location;
  if (parsed.hash !== hash) parsed = { hash, view: new URLSearchParams(hash.slice(1)) };
  return parsed.view;
}

/**
 * The address of another view, with the same settings. An empty value is left out.
 * @param {Record<string, string>} view
 */
export function address(view) {
  const settings = [...current()].filter(([key]) => SETTINGS.includes(key));
  const all = Object.entries({ ...Object.fromEntries(settings), ...view });
  const text = String(new URLSearchParams(all.filter(([, value]) => value)));
  return `#${text.replace(/%(2F|3A|40)/g, decodeURIComponent)}`;
}

/**
 * The present view, with some values changed.
 * @param {Record<string, string>} values
 */
export function amended(values) {
  return address({ ...Object.fromEntries(current()), ...values });
}

/**
 * @param {string} label
 * @param {string} text
 */
export function targetLink(label, text = label) {
  return make("a", { href: address({ target: label }), class: "label" }, text);
}
