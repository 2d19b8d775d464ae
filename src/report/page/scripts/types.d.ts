// The shapes that the scripts share. data.c and packing.c write those up to Scan.

interface Contig {
  name: string;
  start: number;
  end: number;
  /** Added to a position, gives its place with the contigs laid end to end. */
  offset: number;
}

/** A population or a comparison. */
interface Group {
  name: string;
  count: number;
  runs: [contig: number, first: number, end: number][];
  /** By panel; null where the group has no values. */
  columns: ({ decimals: number; median: number | null; threshold: number | null } | null)[];
}

interface Panel {
  name: string;
  label: string;
  meaning: string | null;
  role: "score" | "statistic" | "quality" | "other";
  colour: string;
  fromZero: boolean;
  highlights: { group: number; colour: string }[];
}

type Step = [start: number, end: number, pi: number | null, homozygosity: number | null];

interface Region {
  rank: number;
  contig: number;
  start: number;
  end: number;
  peak: number;
  peakName: string;
  around: [start: number, end: number];
  group: number;
  type: string;
  /** The name of its score's panel. */
  column: string;
  score: number | null;
  p: number | null;
  q: number | null;
  significant: boolean;
  marked: boolean;
  detailed: boolean;
  genes: string[];
  panels: number[];
  populations: { name: string; colour: string; steps: Step[] }[];
  /** If it was fine-mapped. */
  place: {
    low: number;
    high: number;
    around: [start: number, end: number];
    leastTop: number;
    colour: string;
    variants: [
      position: number,
      probability: number,
      frequency: number | null,
      credible: boolean,
    ][];
  } | null;
  /** Markup, in which users' names are already escaped. */
  row: string;
  card: string;
  tsv: string;
  bed: string;
}

type Gene = [contig: number, start: number, end: number, strand: number, name: string];
type Flagged = [contig: number, start: number, end: number, flags: string];

interface Scan {
  contigs: Contig[];
  groups: Group[];
  panels: Panel[];
  genes: Gene[];
  allGenes: boolean;
  flagged: Flagged[];
  regions: Region[];
  header: string;
  joined: number;
  printed: number;
  behind: string;
}

/** All that a link holds. */
interface View {
  /** -1 lays them all end to end. */
  contig: number;
  start: number;
  end: number;
  region: Region | null;
  /** The group in front, or -1. */
  group: number;
  /** Panels, in place of the usual ones. */
  tracks: number[] | null;
  /** The position or the gene that was searched for. */
  mark: number | string | null;
}

/** A view as it lies across the figure, in pixels. */
interface Axis {
  view: View;
  left: number;
  right: number;
  /** Of a position on a contig, and the reverse. */
  x(contig: number, position: number): number;
  at(x: number): { contig: number; position: number };
}

/** One group's windows in one panel. */
interface Series {
  group: number;
  name: string;
  colour: string;
  inFront: boolean;
  runs: Group["runs"];
  starts: Float64Array;
  ends: Float64Array;
  values: Float64Array;
  decimals: number;
  median: number | null;
  threshold: number | null;
}

/** What lies under the pointer. */
interface Reading {
  x: number;
  y: number;
  lines: string[];
  /** Where a click leads. */
  target?: View;
}

interface Track {
  name: string;
  label: string;
  /** Whose values they are, and what they mean. */
  owner?: string;
  meaning?: string;
  height: number;
  /** With y from the track's top, here and in `read`. */
  markup: string;
  keys: Key[];
  read(x: number, y: number): Reading | null;
}

interface Key {
  label: string;
  colour: string;
  shape: "line" | "dashes" | "dot" | "ring" | "box" | "tint";
}

interface Drawing {
  markup: string;
  axis: Axis;
  tracks: (Track & { top: number })[];
  /** Where the bar of contigs ends, and the tracks do. */
  overview: number;
  bottom: number;
}

/** A result of a search. */
interface Place {
  label: string;
  detail: string;
  view: View;
}
