// A panel's values by group, and finding windows among them.
import { columnOf, scan } from "./scan.js";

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
export function runsInView({ runs, starts, ends }, view, extra = 0) {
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
export function measure(all, view) {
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
 * The window under the pointer or, among dots, the nearest within reach.
 * @param {Series} series
 * @param {Axis} axis
 * @param {(value: number) => number} y
 * @param {[x: number, y: number]} pointer
 * @param {number} reach
 */
export function nearestWindow(series, axis, y, pointer, reach) {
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

/**
 * Where a region's score is highest, which need not be at its peak.
 * @param {Region} region
 * @param {Series} series
 * @param {View} view
 */
export function summitOf(region, series, view) {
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
