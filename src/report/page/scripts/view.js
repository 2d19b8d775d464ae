// What the browser shows, the ways to move from there, and its link.
import { clamp } from "./format.js";
import { genomeLength, regionRanked, regionsIn, scan, states, windowWidth } from "./scan.js";

const LEAST_BASES = 100;

/** Past this many windows, tracks are dots, and statistics are shown only if asked for. */
export const MOST_IN_A_LINE = 1500;

/** @param {{start: number, end: number}} stretch */
export const widthOf = ({ start, end }) => end - start + 1;

/**
 * @param {Partial<View>} [kept] Lends its population and tracks.
 * @returns {View}
 */
export function wholeView({ group = -1, tracks = null, region = null } = {}) {
  const { start, end } =
    scan.contigs.length === 1 ? scan.contigs[0] : { start: 1, end: genomeLength };
  const contig = scan.contigs.length === 1 ? 0 : -1;
  // A region brings its own population to the front, and takes it away again.
  return { contig, start, end, region: null, group: region ? -1 : group, tracks, mark: null };
}

/** @param {View} view */
export const isWhole = (view) => widthOf(view) >= genomeLength;

/**
 * A stretch, moved and then cut to lie on its contig.
 * @param {View} view
 * @param {number} contig
 * @param {number} [start]
 * @param {number} [end]
 * @returns {View}
 */
export function moved(view, contig, start = scan.contigs[contig].start, end = Infinity) {
  const limits = scan.contigs[contig];
  const width = Math.min(Math.max(Math.round(end - start + 1), LEAST_BASES), widthOf(limits));
  const first = clamp(Math.round(start), limits.start, limits.end - width + 1);
  const from = contig === view.contig ? view : wholeView(view);
  return { ...from, contig, start: first, end: first + width - 1 };
}

/**
 * @param {View} view
 * @param {number} share Of its width.
 */
export function panned(view, share) {
  const step = share * widthOf(view);
  return view.contig < 0 ? view : moved(view, view.contig, view.start + step, view.end + step);
}

/**
 * Between a contig and the whole genome there is one step.
 * @param {View} view
 * @param {number} factor Of its width.
 * @param {{contig: number, position: number}} fixed The place that stays put.
 */
export function zoomed(view, factor, { contig, position }) {
  if (view.contig < 0) {
    return factor < 1 ? moved(view, contig) : view;
  }
  if (factor > 1 && widthOf(view) >= widthOf(scan.contigs[contig])) {
    return wholeView(view);
  }
  const width = Math.max(widthOf(view) * factor, LEAST_BASES);
  const start = position - ((position - view.start) * width) / widthOf(view);
  return moved(view, contig, start, start + width - 1);
}

/**
 * @param {View} view
 * @param {Region} region
 * @returns {View}
 */
export function regionView(view, region) {
  const [start, end] = region.around;
  const { contig, group } = region;
  return { contig, start, end, region, group, tracks: view.tracks, mark: null };
}

/**
 * The surroundings of a position or a gene, with the card of any significant region there.
 * @param {View} view
 * @param {{contig: number, start: number, end: number}} stretch
 * @param {View["mark"]} mark
 * @returns {View}
 */
export function viewAround(view, stretch, mark) {
  const flank = Math.max(widthOf(stretch), 20 * windowWidth);
  const regions = regionsIn(stretch);
  const region =
    regions.find((one) => states(one, mark)) ?? regions.find(({ significant }) => significant);
  const near = moved(wholeView(view), stretch.contig, stretch.start - flank, stretch.end + flank);
  return region ? { ...near, mark, region, group: region.group } : { ...near, mark };
}

/**
 * The region that ranks after the view's, or before it.
 * @param {View} view
 * @param {1 | -1} step
 */
export function neighbourOf(view, step) {
  return scan.regions[view.region ? scan.regions.indexOf(view.region) + step : 0] ?? null;
}

/** @param {View} view */
export function panelsOf(view) {
  const isNear =
    view.contig >= 0 && !isWhole(view) && widthOf(view) <= MOST_IN_A_LINE * windowWidth;
  const usual = scan.panels.flatMap(({ role }, index) =>
    role === "score" || (isNear && role !== "other") ? [index] : [],
  );
  return view.tracks ?? view.region?.panels ?? usual;
}

/** @param {View} view */
export function linkTo(view) {
  const fields = {
    at: view.contig < 0 ? "all" : `${scan.contigs[view.contig].name}:${view.start}-${view.end}`,
    rank: view.region?.rank,
    pop: scan.groups.length > 1 ? scan.groups[view.group]?.name : null,
    tracks: view.tracks?.map((panel) => scan.panels[panel].name).join(),
    [typeof view.mark === "string" ? "gene" : "position"]: view.mark,
  };
  const pairs = Object.entries(fields).flatMap(([name, value]) =>
    value === null || value === undefined ? [] : [[name, String(value)]],
  );
  return `#${new URLSearchParams(pairs)}`.replaceAll("%3A", ":").replaceAll("%2C", ",");
}

/**
 * Null if the link is not to a view of this scan.
 * @param {string} hash
 * @returns {View | null}
 */
export function viewOf(hash) {
  const fields = new URLSearchParams(hash.slice(1));
  const region = regionRanked(Number(fields.get("rank")));
  const [, name, start, end] = /^(.*):(\d+)-(\d+)$/.exec(fields.get("at") ?? "") ?? [];
  const contig = scan.contigs.findIndex((known) => known.name === name);
  let view = region ? regionView(wholeView(), region) : wholeView();
  if (contig >= 0) {
    view = moved(view, contig, Number(start), Number(end));
  } else if (!region && fields.get("at") !== "all") {
    return null;
  }
  const group = scan.groups.findIndex((known) => known.name === fields.get("pop"));
  const tracks = fields.get("tracks")?.split(",");
  return {
    ...view,
    group: fields.has("at") ? group : view.group,
    tracks: tracks
      ? scan.panels.flatMap((panel, index) => (tracks.includes(panel.name) ? [index] : []))
      : null,
    mark: fields.get("gene") ?? (Number(fields.get("position")) || null),
  };
}
