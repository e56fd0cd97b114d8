const SELECTED = 1;
const TEST = 2;
const TESTONLY = 4;

/** Rules and edges go by their numbers. */
export class Graph {
  /** @param {Columns} columns */
  constructor(columns) {
    this.columns = columns;
    this.labels = columns.labels;
    this.sources = columns.edges.sources;
    this.targets = columns.edges.targets;
    this.numbers = new Map(this.labels.map((label, rule) => [label, rule]));
    this.markedEdges = new Set(columns.edges.marked);
    this.down = edgesBy(this.sources, this.labels.length);
    this.up = edgesBy(this.targets, this.labels.length);
  }

  /** @param {number} rule */
  isTest(rule) {
    return (this.columns.flags[rule] & TEST) !== 0;
  }

  /**
   * Whether the overview counts it.
   * @param {number} rule
   * @param {boolean} withTests
   */
  isCounted(rule, withTests) {
    return (this.columns.flags[rule] & (withTests ? SELECTED : SELECTED | TESTONLY)) === SELECTED;
  }

  /** @param {number} rule */
  mark(rule) {
    return this.columns.words[this.columns.marks[rule]];
  }

  /** @param {number} rule */
  describe(rule) {
    const { words, kinds, files, lines } = this.columns;
    const place = lines[rule] ? `${words[files[rule]]}:${lines[rule]}` : "";
    return { kind: words[kinds[rule]], place };
  }

  /** @param {number} edge */
  describeEdge(edge) {
    const { words, edges } = this.columns;
    return {
      attribute: words[edges.attributes[edge]],
      condition: words[edges.conditions[edge]],
      place: `${words[edges.files[edge]]}:${edges.lines[edge]}`,
    };
  }

  /**
   * @param {number} rule
   * @param {"up" | "down"} way
   */
  edgesAt(rule, way) {
    const { starts, edges } = this[way];
    return Array.from(edges.subarray(starts[rule], starts[rule + 1]));
  }

  /**
   * All that a rule leads to, nearest first, and for each the edge by which it was found.
   * @param {number} start
   * @param {"up" | "down"} way
   */
  walk(start, way) {
    const { starts, edges } = this[way];
    const ends = way === "down" ? this.targets : this.sources;
    const via = new Int32Array(this.labels.length).fill(-1);
    const found = [start];
    for (const rule of found) {
      for (let at = starts[rule]; at < starts[rule + 1]; at++) {
        const next = ends[edges[at]];
        if (via[next] < 0 && next !== start) {
          via[next] = edges[at];
          found.push(next);
        }
      }
    }
    return { rules: found.slice(1), via };
  }

  /**
   * The edges of a shortest path; none if there is no path.
   * @param {number} start
   * @param {number} goal
   */
  path(start, goal) {
    const { via } = this.walk(start, "down");
    const edges = [];
    for (let rule = goal; via[rule] >= 0; rule = this.sources[via[rule]]) edges.push(via[rule]);
    return edges.reverse();
  }
}

/**
 * The edges in the order of one of their ends, and where those of each rule start.
 * @param {number[]} ends
 * @param {number} size
 */
function edgesBy(ends, size) {
  const starts = new Int32Array(size + 1);
  for (const rule of ends) starts[rule + 1]++;
  for (let rule = 0; rule < size; rule++) starts[rule + 1] += starts[rule];
  const next = starts.slice();
  const edges = new Int32Array(ends.length);
  ends.forEach((rule, edge) => {
    edges[next[rule]++] = edge;
  });
  return { starts, edges };
}
