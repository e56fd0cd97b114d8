const SELECTED = 1;
const TEST = 2;
const TESTONLY = 4;

/** Rules and edges go by their numbers. */
export class Graph {
  /** @param {Columns} columns */
  constructor(columns) {
    this.columns = columns;
    this.labels = columns.labels;
    this.sources = Int32Array.from(columns.edges.sources);
    this.targets = Int32Array.from(columns.edges.targets);
    this.numbers = new Map(this.labels.map((label, rule) => [label, rule]));
    this.markedEdges = new Set(columns.edges.marked);
    this.down = edgesBy(this.sources, this.targets, this.labels.length);
    this.up = edgesBy(this.targets, this.sources, this.labels.length);
    this.sums = [false, true].map((withTests) => ({
      counted: sumsOf(this.labels.length, (rule) => this.isCounted(rule, withTests)),
      marked: sumsOf(
        this.labels.length,
        (x) => this.isCounted(x, withTests) && this.mark(x) !== "",
      ),
    }));
  }

  /**
   * How many rules of a group the overview counts, and how many of those a change marks.
   * @param {Group} group
   * @param {boolean} withTests
   */
  sizes({ start, end }, withTests) {
    const { counted, marked } = this.sums[Number(withTests)];
    return { size: counted[end] - counted[start], marked: marked[end] - marked[start] };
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
    const { starts, edges, others } = this[way];
    const via = new Int32Array(this.labels.length).fill(-1);
    const found = new Int32Array(this.labels.length);
    let size = 1;
    found[0] = start;
    for (let n = 0; n < size; n++) {
      for (let at = starts[found[n]], end = starts[found[n] + 1]; at < end; at++) {
        const next = others[at];
        if (via[next] < 0 && next !== start) {
          via[next] = edges[at];
          found[size++] = next;
        }
      }
    }
    return { rules: found.subarray(1, size), via };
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
 * The edges in the order of one of their ends, their other ends, and where those of each rule start.
 * @param {Int32Array} ends
 * @param {Int32Array} otherEnds
 * @param {number} size
 */
function edgesBy(ends, otherEnds, size) {
  const starts = new Int32Array(size + 1);
  for (let edge = 0; edge < ends.length; edge++) starts[ends[edge] + 1]++;
  for (let rule = 0; rule < size; rule++) starts[rule + 1] += starts[rule];
  const next = starts.slice();
  const edges = new Int32Array(ends.length);
  for (let edge = 0; edge < ends.length; edge++) edges[next[ends[edge]]++] = edge;
  return { starts, edges, others: edges.map((edge) => otherEnds[edge]) };
}

/**
 * For each rule, how many of those before it pass a test.
 * @param {number} size
 * @param {(rule: number) => boolean} passes
 */
function sumsOf(size, passes) {
  const sums = new Int32Array(size + 1);
  for (let rule = 0; rule < size; rule++) sums[rule + 1] = sums[rule] + Number(passes(rule));
  return sums;
}
