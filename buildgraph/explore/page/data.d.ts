/** What document.py writes. A number in a column of names is an index into `words`. */
interface Data {
  name: string;
  query: string;
  /** A migration's name, or "since REV"; empty if the page shows no change. */
  change: string;
  /** "now", or else "before" and "after". */
  graphs: Record<string, Columns>;
  /** Old and new labels. */
  moved: [string, string][];
  hotspots: Hotspot[];
  errors: string[];
  gaps: string[];
}

/** The rules of a folder are one run, and so are the edges of a rule. */
interface Columns {
  words: string[];
  labels: string[];
  kinds: number[];
  /** 1: the query gives it; 2: a test; 4: only for tests. */
  flags: number[];
  files: number[];
  lines: number[];
  marks: number[];
  edges: {
    sources: number[];
    targets: number[];
    attributes: number[];
    conditions: number[];
    files: number[];
    lines: number[];
    /** The numbers of those that the other graph lacks. */
    marked: number[];
  };
}

interface Hotspot {
  label: string;
  /** Null where there is no git history. */
  commits: number | null;
  tests: number;
  targets: number;
  /** What a change would spare, and its command. */
  advice: [string, string] | null;
}

/** A row of the matrix: a folder, a package's own rules, or one rule. */
interface Group {
  /** `//a/` for a folder, `//a:` for a package, or a label. */
  key: string;
  start: number;
  end: number;
}
