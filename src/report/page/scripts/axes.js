// Positions across the figure, and values up a track.
import { clamp, fixed, rounded, whole } from "./format.js";
import { genomeLength, scan } from "./scan.js";
import {
  ACCENT,
  box,
  fill,
  fitted,
  INK,
  Lane,
  PALE,
  QUIET,
  stroke,
  tenth,
  text,
  textWidth,
} from "./svg.js";
import { widthOf } from "./view.js";

/**
 * @param {View} view
 * @param {number} left
 * @param {number} right
 * @returns {Axis}
 */
export function axisOf(view, left, right) {
  const origin = view.start - 0.5 + (view.contig < 0 ? 0 : scan.contigs[view.contig].offset);
  const scale = (right - left) / widthOf(view);
  return {
    view,
    left,
    right,
    x: (contig, position) => left + (position + scan.contigs[contig].offset - origin) * scale,
    at(x) {
      const place = origin + (clamp(x, left, right) - left) / scale;
      const found = scan.contigs.findLastIndex(({ start, offset }) => start + offset <= place);
      const contig = view.contig < 0 ? Math.max(found, 0) : view.contig;
      return { contig, position: place - scan.contigs[contig].offset };
    },
  };
}

/**
 * The whole genome, however little of it the axis shows.
 * @param {Axis} axis
 */
export function overviewOf({ view, left, right }) {
  return axisOf({ ...view, contig: -1, start: 1, end: genomeLength }, left, right);
}

/**
 * The multiples, from low to high, of the least round step that is at least `least`.
 * @param {number} low
 * @param {number} high
 * @param {number} least
 */
function roundTicks(low, high, least) {
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * ([1, 2, 5].find((multiple) => multiple * decade >= least) ?? 10);
  const first = Math.ceil(low / step);
  const length = clamp(Math.floor(high / step) - first + 1, 0, 100);
  return { step, ticks: Array.from({ length }, (_, index) => (first + index) * step + 0) };
}

/**
 * A scale for values from low to high, and its axis.
 * @param {Axis} axis
 * @param {number} low
 * @param {number} high
 * @param {number} top
 * @param {number} bottom
 */
export function valueAxis({ left }, low, high, top, bottom) {
  const margin = high > low ? 0 : Math.abs(high) / 2 || 1;
  const [least, most] = [low === 0 ? 0 : low - margin, high + margin];
  const span = most - least;
  /** @param {number} value */
  const y = (value) => bottom - ((value - least) / span) * (bottom - top);
  let { ticks } = roundTicks(least, most, span * Math.max(13 / (bottom - top), 0.2));
  if (ticks.length < 2) {
    const finer = roundTicks(least, most, span / 5).ticks;
    ticks = [finer[0], finer[finer.length - 1]];
  }
  const marks = ticks.map((tick) => `M${left - 3} ${tenth(y(tick))}h3`).join("");
  const labels = ticks.map((tick) => text(rounded(tick, 5), left - 5, y(tick) + 4, "end"));
  return { y, markup: stroke(`M${left} ${top}V${bottom}${marks}`, QUIET, 0.7) + labels.join("") };
}

/**
 * Ticks in Mb or, closer in, in base pairs.
 * @param {Axis} axis
 */
export function positionTicks({ view, left, right, x }) {
  const perPixel = widthOf(view) / (right - left);
  let { step, ticks } = roundTicks(
    view.start,
    view.end,
    Math.max(textWidth(`${fixed(view.end / 1e6, 1)} Mb`) + 10, (right - left) / 12) * perPixel,
  );
  if (step < 1e5) {
    const room = textWidth(whole(view.end)) + 14;
    ({ step, ticks } = roundTicks(view.start, view.end, Math.max(room * perPixel, 1)));
  }
  return ticks.map((tick) => ({
    x: x(view.contig, tick),
    label: step < 1e5 ? whole(tick) : `${fixed(tick / 1e6, step < 1e6 ? 1 : 0)} Mb`,
  }));
}

/**
 * @param {Axis} axis
 * @param {number} y
 * @param {1 | -1} side Below the line, or above it.
 */
export function ruler(axis, y, side) {
  const ticks = positionTicks(axis);
  const marks = ticks.map(({ x }) => `M${tenth(x)} ${y}v${4 * side}`).join("");
  const labels = ticks
    .filter(({ x, label }) => x + textWidth(label) / 2 < axis.right + 10)
    .map(({ x, label }) => text(label, x, y + (side > 0 ? 16 : -8), "middle"));
  return `<g class="ruler">${stroke(`M${axis.left} ${y}H${axis.right}${marks}`, QUIET, 0.7)}${labels.join("")}</g>`;
}

export const CONTIG_BAR = 20;

/**
 * The contigs end to end, with a frame around what is in view.
 * @param {Axis} axis
 * @param {number} top
 */
export function contigBar(axis, top) {
  const { x, left, right } = overviewOf(axis);
  const { view } = axis;
  const bottom = top + CONTIG_BAR;
  const lane = new Lane();
  let shaded = "";
  let names = "";
  scan.contigs.forEach(({ name, start, end }, contig) => {
    const [from, to] = [x(contig, start), x(contig, end)];
    if (to - from < 3) {
      return;
    }
    shaded += contig % 2 ? box(from, to, top, bottom) : "";
    const brief = scan.contigs.length * 60 > right - left ? name.replace(/^chr(?=.)/i, "") : name;
    const shown = to - from > 60 ? fitted(brief, to - from - 6) : brief;
    const [middle, half] = [(from + to) / 2, textWidth(shown) / 2 + 1.5];
    if (half < to - from && middle + half < right + 8 && lane.claim(middle - half, middle + half)) {
      names += text(shown, middle, top + 14, "middle", INK);
    }
  });
  const frame =
    widthOf(view) < genomeLength
      ? box(x(view.contig, view.start), x(view.contig, view.end), top - 2, bottom + 2)
      : "";
  const bar = fill(box(left, right, top, bottom), PALE) + fill(shaded, "#cbd2d9");
  return `<g class="contigs">${bar}${fill(frame, ACCENT, 0.15)}${stroke(frame, ACCENT, 1.5)}${names}</g>`;
}
