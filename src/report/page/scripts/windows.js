// The track of a column of the windows.
import { valueAxis } from "./axes.js";
import { fixed, rounded, whole } from "./format.js";
import { columnOf, locus, regionsIn, scan } from "./scan.js";
import {
  clipped,
  DASHED,
  dot,
  fill,
  GREY,
  INK,
  Lane,
  stroke,
  tenth,
  text,
  textWidth,
} from "./svg.js";
import { isWhole, MOST_IN_A_LINE, moved, regionView, viewAround } from "./view.js";

/** In pixels: how near the pointer must be to a dot, and the width from which a window is a step. */
const REACH = 6;
const STEP_WIDTH = 30;

/** With no more than this many in view, every region's peak is marked. */
const FEW_REGIONS = 12;

/**
 * The groups that have values, with those in front last.
 * @param {View} view
 * @param {number} index Of the panel.
 * @returns {Promise<Series[]>}
 */
export async function loadSeries(view, index) {
  const panel = scan.panels[index];
  const isFocused = Boolean(scan.groups[view.group]?.columns[index]);
  const front = isFocused ? [{ group: view.group, colour: panel.colour }] : panel.highlights;
  const hasOthers = panel.role !== "quality" && !(isFocused && view.contig < 0);
  const behind = [...scan.groups.keys()]
    .filter((group) => hasOthers && !front.some((one) => one.group === group))
    .map((group) => ({ group, colour: scan.behind }));
  const loading = [...behind, ...front.toReversed()].flatMap(({ group, colour }, place) => {
    const { name, runs, columns } = scan.groups[group];
    const column = columns[index];
    const inFront = place >= behind.length;
    return column ? [{ group, name, colour, inFront, runs, ...column }] : [];
  });
  return Promise.all(
    loading.map(async (series) => {
      const [starts, ends, values] = await Promise.all([
        columnOf(series.group, "start"),
        columnOf(series.group, "end"),
        columnOf(series.group, index),
      ]);
      return { ...series, starts, ends, values };
    }),
  );
}

/**
 * The rows that overlap the view, with `extra` more on each side.
 * @param {Series} series
 * @param {{contig: number, start: number, end: number}} view
 * @returns {Series["runs"]}
 */
function runsInView({ runs, starts, ends }, view, extra = 0) {
  if (view.contig < 0) {
    return runs;
  }
  return runs
    .filter(([contig]) => contig === view.contig)
    .map(([contig, first, end]) => {
      let from = first;
      while (from < end && ends[from] < view.start) {
        from++;
      }
      let to = from;
      while (to < end && starts[to] <= view.end) {
        to++;
      }
      return [contig, Math.max(from - extra, first), Math.min(to + extra, end)];
    });
}

/**
 * @param {Series[]} all
 * @param {View} view
 */
function measure(all, view) {
  let [low, high, most] = [Infinity, -Infinity, 0];
  for (const series of all) {
    const { values } = series;
    let count = 0;
    for (const [, first, end] of runsInView(series, view)) {
      count += end - first;
      for (let row = first; row < end; row++) {
        // NaN passes neither test.
        if (values[row] < low) {
          low = values[row];
        }
        if (values[row] > high) {
          high = values[row];
        }
      }
    }
    most = Math.max(most, count);
  }
  return { low, high, most };
}

/**
 * Dots that fall in one pixel are one, and those that touch up a column are one stroke. Where
 * colour need not tell groups apart, two shades of it tell contigs apart.
 * @param {Series[]} some Of one colour.
 * @param {Axis} axis
 * @param {(value: number) => number} y
 * @param {number} height
 * @param {boolean} isShaded
 */
function drawDots(some, axis, y, height, isShaded) {
  const inked = new Uint8Array((Math.ceil(axis.right) + 1) * height);
  const [zero, rise] = [y(0), y(1) - y(0)];
  for (const series of some) {
    const { starts, ends, values } = series;
    for (const [contig, first, end] of runsInView(series, axis.view)) {
      const origin = axis.x(contig, 0);
      const scale = (axis.x(contig, 1e6) - origin) / 2e6;
      const shade = isShaded ? 1 + (contig % 2) : 1;
      for (let row = first; row < end; row++) {
        const level = zero + rise * values[row] + 0.5;
        if (level >= 0) {
          inked[((origin + scale * (starts[row] + ends[row]) + 0.5) | 0) * height + (level | 0)] =
            shade;
        }
      }
    }
  }
  const paths = ["", "", ""];
  for (let cell = 0; cell < inked.length; cell++) {
    const shade = inked[cell];
    if (shade) {
      const first = cell;
      const last = first - (first % height) + height - 1;
      while (cell < last && (inked[cell + 1] || (cell + 1 < last && inked[cell + 2]))) {
        cell++;
      }
      paths[shade] += `M${Math.floor(first / height)} ${first % height}v${cell - first}`;
    }
  }
  const { colour } = some[0];
  return stroke(paths[1], colour, 2.4) + stroke(paths[2], colour, 2.4, 'stroke-opacity="0.6"');
}

/**
 * @param {Series} series
 * @param {Axis} axis
 * @param {(value: number) => number} y
 * @param {boolean} isFilled
 */
function drawLine(series, axis, y, isFilled) {
  const { starts, ends, values, colour } = series;
  let [line, area, lone] = ["", "", ""];
  for (const [contig, first, end] of runsInView(series, axis.view, 1)) {
    for (let row = first; row < end; row++) {
      const corners = [];
      for (; row < end && !Number.isNaN(values[row]); row++) {
        const [from, to] = [axis.x(contig, starts[row] - 0.5), axis.x(contig, ends[row] + 0.5)];
        for (const x of to - from >= STEP_WIDTH ? [from, to] : [(from + to) / 2]) {
          corners.push([tenth(x), tenth(y(values[row]))]);
        }
      }
      if (corners.length === 1) {
        lone += `M${corners[0]}v0`;
      } else if (corners.length > 1) {
        const path = `M${corners.join(" ")}`;
        line += path;
        area += isFilled ? `${path}V${tenth(y(0))}H${corners[0][0]}z` : "";
      }
    }
  }
  const width = series.inFront ? 1.4 : 1;
  return (
    clipped(fill(area, colour, 0.14), axis, y(0)) +
    stroke(line, colour, width) +
    stroke(lone, colour, 2 * width)
  );
}

/**
 * The window under the pointer or, among dots, the nearest within reach.
 * @param {Series} series
 * @param {Axis} axis
 * @param {(value: number) => number} y
 * @param {[x: number, y: number]} pointer
 * @param {number} reach
 */
function nearestWindow(series, axis, y, pointer, reach) {
  const { starts, ends, values } = series;
  let best = null;
  for (const [contig, first, end] of runsInView(series, axis.view)) {
    const origin = axis.x(contig, 0);
    const scale = (axis.x(contig, 1e6) - origin) / 1e6;
    const [low, high] = [
      (pointer[0] - reach - origin) / scale,
      (pointer[0] + reach - origin) / scale,
    ];
    for (let row = first; row < end && starts[row] - 0.5 <= high; row++) {
      if (ends[row] + 0.5 > low && !Number.isNaN(values[row])) {
        const x = origin + (scale * (starts[row] + ends[row])) / 2;
        const distance = Math.hypot(reach && x - pointer[0], y(values[row]) - pointer[1]);
        if (!best || distance < best.distance) {
          best = {
            series,
            distance,
            x,
            value: values[row],
            contig,
            start: starts[row],
            end: ends[row],
          };
        }
      }
    }
  }
  return best;
}

/** @param {Region} region */
function describeRegion(region) {
  const verdict = region.q === null ? "no verdict" : `q = ${rounded(region.q, 2)}`;
  return `Region ${region.rank}: ${region.type.toLowerCase()}, ${verdict}`;
}

/**
 * Where a region's score is highest, which need not be at its peak.
 * @param {Region} region
 * @param {Series} series
 * @param {View} view
 */
function summitOf(region, series, view) {
  const { starts, ends, values } = series;
  let [summit, highest] = [region.peak, -Infinity];
  for (const [, first, end] of view.contig < 0 ? [] : runsInView(series, region)) {
    for (let row = first; row < end; row++) {
      if (values[row] > highest) {
        [summit, highest] = [(starts[row] + ends[row]) / 2, values[row]];
      }
    }
  }
  return summit;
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
      label: "Other region, by rank",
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
  const height = !isScore ? 46 : isWhole(view) || view.region ? 124 : 80;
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
    owner: areSeveral && front.length === 1 ? front[0].name : undefined,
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
