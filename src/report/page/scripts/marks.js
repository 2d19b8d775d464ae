// Series as dots or lines, thinned so that their cost depends on the figure and not on the data.
import { runsInView } from "./series.js";
import { clipped, fill, stroke, tenth } from "./svg.js";

/** In pixels. A window this wide is drawn as a step. */
const STEP_WIDTH = 30;
const MOST_ROUND = 500;

/**
 * Dots that fall in one pixel are one, and those that touch up a column are one stroke. Where
 * colour need not tell groups apart, two shades of it tell contigs apart.
 * @param {Series[]} some Of one colour.
 * @param {Axis} axis
 * @param {(value: number) => number} y
 * @param {number} height
 * @param {boolean} isShaded
 */
export function drawDots(some, axis, y, height, isShaded) {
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
  let count = 0;
  for (let cell = 0; cell < inked.length; cell++) {
    const shade = inked[cell];
    if (shade) {
      count++;
      const first = cell;
      const last = first - (first % height) + height - 1;
      while (cell < last && (inked[cell + 1] || (cell + 1 < last && inked[cell + 2]))) {
        cell++;
      }
      paths[shade] += `M${Math.floor(first / height)} ${first % height}v${cell - first}`;
    }
  }
  const { colour } = some[0];
  // Round, smoothed ends take longer to paint, and among many dots they do not show.
  const [width, ends] =
    count > MOST_ROUND ? [2, 'stroke-linecap="square" shape-rendering="crispEdges"'] : [2.4, ""];
  const paler = `${ends} stroke-opacity="0.6"`;
  return stroke(paths[1], colour, width, ends) + stroke(paths[2], colour, width, paler);
}

/**
 * @param {Series} series
 * @param {Axis} axis
 * @param {(value: number) => number} y
 * @param {boolean} isFilled
 */
export function drawLine(series, axis, y, isFilled) {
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
