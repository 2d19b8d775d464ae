// The track of a column of the windows.
import { valueAxis } from "./axes.js";
import { fixed, rounded, whole } from "./format.js";
import { drawDots, drawLine } from "./marks.js";
import { locus, regionsIn, scan } from "./scan.js";
import { measure, nearestWindow, summitOf } from "./series.js";
import { clipped, DASHED, dot, GREY, INK, Lane, stroke, tenth, text, textWidth } from "./svg.js";
import { isWhole, MOST_IN_A_LINE, moved, regionView, viewAround } from "./view.js";

/** In pixels: how near the pointer must be to a dot. */
const REACH = 6;

/** With no more than this many in view, every region's peak is marked. */
const FEW_REGIONS = 12;

/** @param {Region} region */
function describeRegion(region) {
  const verdict = region.q === null ? "no verdict" : `q = ${rounded(region.q, 2)}`;
  return `Region ${region.rank}: ${region.type.toLowerCase()}, ${verdict}`;
}

/**
 * @param {{region: Region, x: number}[]} summits By rank.
 * @param {Axis} axis
 * @param {(value: number) => number} y
 */
function drawSummits(summits, axis, y) {
  const lane = new Lane();
  return summits
    .map(({ region: { score, rank, significant, detailed }, x }) => {
      const level = y(score ?? 0);
      const half = textWidth(`${rank}`) / 2 + 1;
      const isNumbered = (detailed || axis.view.contig >= 0) && lane.claim(x - half, x + half);
      return (
        dot(x, level, significant) +
        (isNumbered ? text(`${rank}`, x, level - 6, "middle", INK) : "")
      );
    })
    .join("");
}

/**
 * @param {Series[]} all
 * @param {Region[]} peaks
 * @returns {Key[]}
 */
function keysFor(all, peaks) {
  const front = all.filter(({ inFront }) => inFront).reverse();
  const behind = all.filter(({ inFront }) => !inFront);
  /** @type {(Key | false)[]} */
  const keys = [
    ...(front.length > 1 ? front : []).map(
      ({ name, colour }) => /** @type {Key} */ ({ label: name, colour, shape: "line" }),
    ),
    behind.length > 0 && {
      label: behind.length === 1 ? behind[0].name : "Other populations",
      colour: scan.behind,
      shape: "line",
    },
    front.some(({ threshold }) => threshold !== null) && {
      label: "Threshold",
      colour: INK,
      shape: "dashes",
    },
    peaks.some(({ significant }) => significant) && {
      label: "Significant region",
      colour: INK,
      shape: "dot",
    },
    peaks.some(({ significant }) => !significant) && {
      label: "Region, by rank",
      colour: INK,
      shape: "ring",
    },
  ];
  return keys.filter((key) => key !== false);
}

/**
 * @param {Omit<Panel, "colour" | "highlights">} panel
 * @param {Series[]} all
 * @param {Axis} axis
 * @returns {Track}
 */
export function windowTrack(panel, all, axis) {
  const { view } = axis;
  const isScore = panel.role === "score";
  const front = all.filter(({ inFront }) => inFront);
  const { low, high, most } = measure(all, view);
  const isDense = view.contig < 0 || most > MOST_IN_A_LINE;
  const height = !isScore ? 46 : isDense || isWhole(view) || view.region ? 124 : 80;
  const areSeveral = scan.groups.length > 1 && panel.role !== "quality";
  const regions = regionsIn(view);
  const summits = regions
    .filter(
      (region) =>
        region.column === panel.name &&
        (region.marked || region === view.region || regions.length <= FEW_REGIONS),
    )
    .flatMap((region) => {
      const series = front.find(({ group }) => group === region.group);
      const x = series ? axis.x(region.contig, summitOf(region, series, view)) : -1;
      return x >= axis.left && x <= axis.right ? [{ region, x }] : [];
    });
  const peaks = summits.map(({ region }) => region);
  const median = isScore || front.length !== 1 ? null : front[0].median;
  const levels = [low, high, median, panel.fromZero ? 0 : null]
    .concat(
      front.map(({ threshold }) => threshold),
      peaks.map(({ score }) => score),
    )
    .filter((level) => level !== null)
    .filter(Number.isFinite);
  const { y, markup: scale } = valueAxis(
    axis,
    levels.length > 0 ? Math.min(...levels) : 0,
    levels.length > 0 ? Math.max(...levels) : 1,
    isScore ? 18 : 6,
    height - 6,
  );
  /** @type {(level: number | null, colour: string, style?: string) => string} */
  const across = (level, colour, style) =>
    level === null
      ? ""
      : stroke(`M${axis.left} ${tenth(y(level))}H${axis.right}`, colour, 0.8, style);
  const marks = isDense
    ? [all.filter(({ inFront }) => !inFront), ...front.map((series) => [series])]
        .filter((some) => some.length > 0)
        .map((some) => drawDots(some, axis, y, height, view.contig < 0 && all.length === 1))
    : all.map((series) =>
        drawLine(series, axis, y, isScore && series.inFront && front.length === 1),
      );
  const markup = [
    across(median, GREY),
    `<g class="values">${clipped(marks.join(""), axis, height)}</g>`,
    ...front.map(({ threshold, colour }) =>
      across(threshold, front.length > 1 ? colour : INK, DASHED),
    ),
    low <= high
      ? ""
      : text("No values here", (axis.left + axis.right) / 2, height / 2 + 4, "middle"),
    scale,
    drawSummits(summits, axis, y),
  ].join("");

  /** @param {Region} region */
  const opening = (region) =>
    region === view.region && !isDense ? undefined : regionView(view, region);

  /** @type {Track["read"]} */
  function read(x, level) {
    const summit = summits.find(
      (one) => Math.hypot(one.x - x, y(one.region.score ?? 0) - level) <= REACH,
    );
    if (summit) {
      const { region } = summit;
      const score = named(scan.groups[region.group].name, fixed(region.score ?? 0, 2));
      const peak = `${region.peakName} at ${whole(region.peak)}`;
      const lines = [locus(region), score, describeRegion(region), peak];
      return { x: summit.x, y: y(region.score ?? 0), lines, target: opening(region) };
    }
    const hits = all
      .flatMap((series) => nearestWindow(series, axis, y, [x, level], isDense ? REACH : 0) ?? [])
      .sort((a, b) => a.distance - b.distance);
    const [hit] = hits;
    if (!hit) {
      return null;
    }
    const there = regionsIn(hit).filter(({ group }) => group === hit.series.group);
    const region = there.find(({ column }) => column === panel.name) ?? there[0];
    const values = hits
      .slice(0, isDense ? 1 : 8)
      .map(({ series, value }) => named(series.name, fixed(value, series.decimals)));
    // Among dots, a click that is far from any means the contig.
    const isAimed = !isDense || hit.distance <= 2 * REACH;
    const closer = isAimed ? viewAround(view, hit, null) : moved(view, hit.contig);
    return {
      x: hit.x,
      y: y(hit.value),
      lines: [locus(hit), ...values, ...(region ? [describeRegion(region)] : [])],
      target:
        region && isAimed
          ? opening(region)
          : view.contig < 0 || (isDense && isAimed)
            ? closer
            : undefined,
    };
  }

  /** @type {(name: string, value: string) => string} */
  const named = (name, value) =>
    `${panel.label}${isScore ? " score" : ""}${areSeveral ? `, ${name}` : ""}: ${value}`;
  const keys = keysFor(all, peaks);
  return {
    name: panel.name,
    label: panel.label,
    owner: areSeveral && front.length === 1 ? front[0].name : isScore ? "score" : undefined,
    meaning: panel.meaning ?? undefined,
    height,
    markup,
    keys:
      median === null
        ? keys
        : [...keys, { label: "Median of all windows", colour: GREY, shape: "line" }],
    read,
  };
}
