import { address } from "./address.js";
import { counted, figure, make } from "./dom.js";
import { isRuleKey, partName } from "./folders.js";

/** @import { Sized } from "./folders.js" */

const FEW = 8;

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/**
 * @param {Group} part
 * @param {string} within
 */
export function partLink({ key }, within) {
  const href = address(isRuleKey(key) ? { target: key } : { folder: key });
  return make("a", { href, class: "label" }, partName(key, within));
}

/**
 * A row uses the columns. With the users on top, a back edge lies under the diagonal.
 * @param {Sized[]} parts
 * @param {number[][]} weights
 * @param {number[][]} layers
 * @param {string} within
 */
export function matrix(parts, weights, layers, within) {
  const order = layers.flat();
  const names = parts.map(({ key }) => partName(key, within));
  const most = Math.log1p(Math.max(...weights.flat()));
  /** @type {(user: number, used: number, isBack: boolean) => HTMLElement | null} */
  const cell = (user, used, isBack) => {
    const weight = weights[user][used];
    if (!weight) return user === used ? make("td", { class: "self" }) : null;
    const title = `${names[user]} uses ${names[used]}: ${counted(weight, isBack ? "back edge" : "edge")}`;
    const href = address({ users: parts[user].key, used: parts[used].key });
    const text = weight < 1000 ? String(weight) : `${Math.round(weight / 1000)}k`;
    const shade = isBack ? "back" : `shade${Math.ceil((4 * Math.log1p(weight)) / most)}`;
    const link = make("a", { href, title, "aria-label": title, tabindex: "-1" }, text);
    return make("td", { class: shade }, link);
  };
  const cells = order.map((user, row) => order.map((used, n) => cell(user, used, n < row)));
  const rows = layers.flatMap((layer, depth) =>
    layer.map((user, n) => {
      const row = order.indexOf(user);
      const { size, marked, key } = parts[user];
      const span = { rowspan: String(layer.length), scope: "rowgroup", class: "layer" };
      return make(
        "tr",
        { class: n === 0 && "first" },
        n === 0 && make("th", span, String(layers.length - depth)),
        make(
          "th",
          { scope: "row" },
          partLink(parts[user], within),
          marked > 0 && make("mark", { title: "Rules that the change marks" }, figure(marked)),
        ),
        make("td", { class: "size" }, !isRuleKey(key) && figure(size)),
        withGaps(cells[row]),
      );
    }),
  );
  const head = make(
    "tr",
    {},
    make("th", { class: "corner" }, "Layer"),
    make("th", { class: "corner" }, "↓ uses →"),
    make("th", { class: "corner size" }, "Rules"),
    order.map((used) => make("th", { scope: "col" }, make("span", {}, names[used]))),
  );
  const table = make(
    "table",
    { class: parts.length > FEW ? "matrix" : "matrix roomy" },
    make("thead", {}, head),
    make("tbody", {}, rows),
  );
  table.addEventListener("keydown", (event) => {
    const withNames = cells.map((row, n) => [rows[n].querySelector("th[scope=row]"), ...row]);
    moveInMatrix(event, withNames);
  });
  return make("div", { class: "scrolls" }, table);
}

/**
 * Most cells are empty, and the browser's time goes by their number: each run of them is one.
 * @param {(HTMLElement | null)[]} cells
 */
function withGaps(cells) {
  return cells.map((cell, start) => {
    if (cell || cells[start - 1] === null) return cell;
    let end = start;
    while (cells[end] === null) end++;
    return make("td", { class: "gap", colspan: String(end - start) });
  });
}

/**
 * An arrow key goes to the next link in its direction.
 * @param {KeyboardEvent} event
 * @param {(Element | null)[][]} rows
 */
function moveInMatrix(event, rows) {
  const step = ARROWS[event.key];
  if (!step || event.altKey || event.metaKey) return;
  const links = rows.map((row) => row.map((cell) => cell?.querySelector("a") ?? null));
  let row = links.findIndex((each) => each.some((link) => link === event.target));
  let column = links[row].indexOf(/** @type {HTMLAnchorElement} */ (event.target));
  do {
    row += step[0];
    column += step[1];
  } while (links[row]?.[column] === null);
  links[row]?.[column]?.focus();
  event.preventDefault();
}
