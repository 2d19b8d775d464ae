// A view as one figure: its tracks stacked on an axis, with their names and a legend.
import { axisOf, CONTIG_BAR, contigBar, positionTicks, ruler } from "./axes.js";
import { flaggedTracks, geneTracks, populationTracks, variantTracks } from "./features.js";
import { bases, clamp, counted } from "./format.js";
import { genomeLength, locus, scan } from "./scan.js";
import { loadSeries } from "./series.js";
import {
  ACCENT,
  box,
  DASHED,
  dot,
  escaped,
  FONT,
  fill,
  fitted,
  GREY,
  INK,
  QUIET,
  stroke,
  TYPE_SIZE,
  tenth,
  text,
  textWidth,
} from "./svg.js";
import { panelsOf } from "./view.js";
import { windowTrack } from "./windows.js";

/** In a narrower figure, a track's name goes above it and not beside it. */
const LEAST_WIDE = 560;
const NAME_WIDTH = 112;
const SCALE_WIDTH = 48;
const LINE = 16;
const SHADE = "#f0f2f5";
const RULE = "#dde2e7";

/** @param {View} view */
export function titleOf(view) {
  return view.contig < 0
    ? `${counted(scan.contigs.length, "contig")}, ${bases(genomeLength)} in all`
    : locus(view);
}

/**
 * Scores come first, then what lies there, and then the evidence.
 * @param {Axis} axis
 */
async function tracksFor(axis) {
  const tracks = await Promise.all(
    panelsOf(axis.view).map(async (index) => ({
      isScore: scan.panels[index].role === "score",
      track: windowTrack(scan.panels[index], await loadSeries(axis.view, index), axis),
    })),
  );
  return [
    ...tracks.filter(({ isScore }) => isScore).map(({ track }) => track),
    ...variantTracks(axis),
    ...geneTracks(axis),
    ...populationTracks(axis),
    ...tracks.filter(({ isScore }) => !isScore).map(({ track }) => track),
    ...flaggedTracks(axis),
  ];
}

/**
 * @param {Key} key
 * @param {number} x
 * @param {number} y
 */
function drawKey({ shape, colour }, x, y) {
  if (shape === "dot" || shape === "ring") {
    return dot(x + 7, y, shape === "dot", colour);
  }
  return shape === "box" || shape === "tint"
    ? fill(box(x, x + 14, y - 5, y + 5), colour, shape === "box" ? 1 : 0.15)
    : stroke(`M${x} ${y}h14`, colour, shape === "line" ? 2 : 1, shape === "line" ? "" : DASHED);
}

/**
 * @param {Key[]} keys
 * @param {number} left
 * @param {number} right
 * @param {number} top
 */
function drawLegend(keys, left, right, top) {
  let [markup, x, y] = ["", left, top + LINE / 2];
  for (const key of new Map(keys.map((one) => [one.label + one.colour, one])).values()) {
    const label = fitted(key.label, 220);
    const width = 18 + textWidth(label);
    if (x > left && x + width > right) {
      [x, y] = [left, y + LINE];
    }
    markup += drawKey(key, x, y) + text(label, x + 18, y + 4);
    x += width + 14;
  }
  return { markup, bottom: y + LINE / 2 };
}

/**
 * @param {Track} track
 * @param {Axis} axis
 * @param {boolean} isWide
 */
function drawName({ label, owner, meaning, height }, axis, isWide) {
  const bold = 'font-size="12" font-weight="bold"';
  const name = fitted(label, isWide ? NAME_WIDTH : axis.right / 2, 12, "bold");
  const y = isWide ? height / 2 + (owner ? -2 : 4) : -2;
  const after = isWide ? 0 : textWidth(name, 12, "bold") + 8;
  const whose = owner
    ? text(
        fitted(owner, isWide ? NAME_WIDTH : axis.right - after),
        2 + after,
        y + (isWide ? 13 : 0),
      )
    : "";
  const tip = [label, owner, meaning].filter(Boolean).join("\n");
  return `<g><title>${escaped(tip)}</title>${text(name, 2, y, "start", INK, bold)}${whose}</g>`;
}

/**
 * What lies behind every track: the ticks' lines, the region and the position searched for.
 * @param {Axis} axis
 * @param {number} top
 * @param {number} bottom
 */
function drawBackdrop(axis, top, bottom) {
  const { view, left, right } = axis;
  if (view.contig < 0) {
    return "";
  }
  /** @type {(position: number, colour: string, style?: string) => string} */
  const upright = (position, colour, style) =>
    position < view.start || position > view.end
      ? ""
      : stroke(`M${tenth(axis.x(view.contig, position))} ${top}V${bottom}`, colour, 1, style);
  const grid = positionTicks(axis).map(({ x }) => `M${tenth(x)} ${top}V${bottom}`);
  const { region, mark } = view;
  const [from, to] = [region?.start ?? 0, region?.end ?? 0].map((position) =>
    clamp(axis.x(view.contig, position), left, right),
  );
  return [
    region && from < to ? fill(box(from, to, top, bottom), SHADE) : "",
    stroke(grid.join(""), RULE, 0.6),
    region ? upright(region.peak, GREY, DASHED) : "",
    typeof mark === "number" ? upright(mark, ACCENT) : "",
  ].join("");
}

/**
 * @param {View} view
 * @returns {Key[]}
 */
function backdropKeys({ region, mark, contig }) {
  /** @type {Key[]} */
  const keys = [];
  if (region) {
    keys.push({ label: `Region ${region.rank}`, colour: SHADE, shape: "box" });
    keys.push({ label: region.peakName, colour: GREY, shape: "dashes" });
  }
  if (typeof mark === "number" && contig >= 0) {
    keys.push({ label: locus({ contig, start: mark, end: mark }), colour: ACCENT, shape: "line" });
  }
  return keys;
}

/**
 * @param {View} view
 * @param {number} width
 * @param {boolean} forPaper Without the bar of contigs, which is there to be clicked.
 * @returns {Promise<Drawing>}
 */
export async function drawFigure(view, width, forPaper = false) {
  const isWide = width >= LEAST_WIDE;
  const axis = axisOf(view, SCALE_WIDTH + (isWide ? NAME_WIDTH : 0), width - 12);
  const isGenome = view.contig < 0;
  const overview = forPaper ? 0 : CONTIG_BAR + 8;
  const top = overview + (isGenome || forPaper ? 2 : 26);
  let bottom = top;
  const tracks = (await tracksFor(axis)).map((track) => {
    bottom += track.height + (isWide ? 2 : LINE);
    return { ...track, top: bottom - track.height };
  });
  const foot = bottom + (isGenome ? CONTIG_BAR + 20 : 36);
  const keys = [...tracks.flatMap((track) => track.keys), ...backdropKeys(view)];
  const legend = drawLegend(keys, isWide ? axis.left : 2, axis.right, foot + 8);
  const name = scan.contigs[view.contig]?.name;
  const caption = isGenome
    ? titleOf(view)
    : `Position on ${name.length < 4 ? "contig " : ""}${name}`;
  const height = legend.bottom + 4;
  const label = `${titleOf(view)}: ${tracks.map((track) => track.label).join(", ")}`;
  const markup = [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="${FONT}" font-size="${TYPE_SIZE}" stroke-linecap="round" stroke-linejoin="round" role="img" aria-label="${escaped(label)}">`,
    fill(box(0, width, 0, height), "#fff"),
    forPaper ? "" : contigBar(axis, 4),
    drawBackdrop(axis, top, bottom),
    forPaper || isGenome ? "" : ruler(axis, top, -1),
    ...tracks.map(
      (track) =>
        `<g data-track="${escaped(track.name)}" transform="translate(0 ${track.top})">${drawName(track, axis, isWide)}${track.markup}</g>`,
    ),
    stroke(
      tracks
        .slice(0, -1)
        .map(({ top, height }) => `M2 ${top + height + 0.5}H${axis.right}`)
        .join(""),
      RULE,
      0.6,
    ),
    isGenome ? contigBar(axis, bottom + 2) : ruler(axis, bottom, 1),
    text(
      fitted(caption, axis.right - axis.left),
      (axis.left + axis.right) / 2,
      foot - 3,
      "middle",
      QUIET,
    ),
    legend.markup,
    "</svg>",
  ].join("");
  return { markup, axis, tracks, overview, bottom };
}
