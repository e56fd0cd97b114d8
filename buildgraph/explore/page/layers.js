// Orders groups so that the fewest edges point back, and stacks them in layers.
//
// The best order is NP-hard. This one moves one group at a time to its best place, until no move
// helps. Of two groups that use each other, the heavier direction so nearly always points down.

/**
 * The groups of each layer, from the top. None has an edge down to another of its own layer.
 * @param {number[][]} weights The number of edges from one group to another.
 */
export function layersOf(weights) {
  const order = fewestBackEdges(weights);
  const heights = weights.map(() => 0);
  for (let place = order.length - 1; place >= 0; place--) {
    const upper = order[place];
    for (const lower of order.slice(place + 1)) {
      if (weights[upper][lower] || weights[lower][upper]) {
        heights[upper] = Math.max(heights[upper], heights[lower] + 1);
      }
    }
  }
  const top = Math.max(0, ...heights);
  // What nothing uses belongs at the top, however little it uses itself.
  for (const group of order) {
    if (weights.every((row) => !row[group])) heights[group] = top;
  }
  return Array.from({ length: top + 1 }, (_, depth) =>
    order.filter((group) => heights[group] === top - depth),
  );
}

/** @param {number[][]} weights */
function fewestBackEdges(weights) {
  /** @type {(a: number, b: number) => number} */
  const surplus = (a, b) => weights[a][b] - weights[b][a];
  const order = weights.map((_, group) => group);
  const totals = order.map((a) => order.reduce((sum, b) => sum + Math.sign(surplus(a, b)), 0));
  order.sort((a, b) => totals[b] - totals[a]);
  for (let hasMoved = true; hasMoved; ) {
    hasMoved = false;
    for (const group of [...order]) {
      const was = order.indexOf(group);
      order.splice(was, 1);
      const costs = [0];
      for (const other of order) costs.push(costs[costs.length - 1] + surplus(group, other));
      const least = Math.min(...costs);
      hasMoved ||= least < costs[was];
      order.splice(least < costs[was] ? costs.indexOf(least) : was, 0, group);
    }
  }
  return order;
}
