// The pieces of a figure, as SVG markup.

export const INK = "#1f2933";
export const QUIET = "#52606d";
export const GREY = "#8793a0";
export const PALE = "#e4e8ec";
export const ACCENT = "#c2410c";
export const FONT = "Helvetica, Arial, sans-serif";
export const TYPE_SIZE = 11;

/** @param {string} words */
export function escaped(words) {
  return words.replace(/[&<>"]/g, (letter) => `&#${letter.charCodeAt(0)};`);
}

/** @param {number} value */
export const tenth = (value) => Math.round(10 * value) / 10;

const gauge = new OffscreenCanvas(1, 1).getContext("2d");

/**
 * @param {string} words
 * @param {number} size
 * @param {string} style
 */
export function textWidth(words, size = TYPE_SIZE, style = "") {
  if (!gauge) {
    return 0.6 * size * words.length;
  }
  gauge.font = `${style} ${size}px ${FONT}`;
  return gauge.measureText(words).width;
}

/**
 * Without its middle, if it is too wide.
 * @param {string} words
 * @param {number} room
 * @param {number} size
 * @param {string} style
 */
export function fitted(words, room, size = TYPE_SIZE, style = "") {
  const letters = [...words];
  let shown = words;
  for (let kept = Math.min(letters.length, 200) - 1; kept > 1; kept--) {
    if (textWidth(shown, size, style) <= room) {
      break;
    }
    const tail = Math.floor(kept * 0.4);
    shown = `${letters.slice(0, kept - tail).join("")}…${tail ? letters.slice(-tail).join("") : ""}`;
  }
  return shown;
}

/**
 * @param {string} words
 * @param {number} x
 * @param {number} y
 * @param {"start" | "middle" | "end"} anchor
 * @param {string} colour
 * @param {string} attributes
 */
export function text(words, x, y, anchor = "start", colour = QUIET, attributes = "") {
  return `<text x="${tenth(x)}" y="${tenth(y)}" text-anchor="${anchor}" fill="${colour}" ${attributes}>${escaped(words)}</text>`;
}

/**
 * @param {string} path
 * @param {string} colour
 * @param {number} width
 * @param {string} attributes
 */
export function stroke(path, colour, width = 1, attributes = "") {
  return (
    path &&
    `<path d="${path}" fill="none" stroke="${colour}" stroke-width="${width}" ${attributes}/>`
  );
}

/**
 * @param {string} path
 * @param {string} colour
 * @param {number} opacity
 */
export function fill(path, colour, opacity = 1) {
  return path && `<path d="${path}" fill="${colour}" fill-opacity="${opacity}"/>`;
}

/**
 * The path of a rectangle, which is at least a pixel wide.
 * @param {number} left
 * @param {number} right
 * @param {number} top
 * @param {number} bottom
 */
export function box(left, right, top, bottom) {
  return `M${tenth(left)} ${tenth(top)}H${tenth(Math.max(right, left + 1))}V${tenth(bottom)}H${tenth(left)}z`;
}

/**
 * Only what lies between the axis's ends, and above `bottom`.
 * @param {string} markup
 * @param {Axis} axis
 * @param {number} bottom
 */
export function clipped(markup, { left, right }, bottom) {
  const [width, height] = [right - left, tenth(bottom)];
  return (
    markup &&
    `<svg x="${left}" width="${width}" height="${height}" viewBox="${left} 0 ${width} ${height}">${markup}</svg>`
  );
}

export const DASHED = 'stroke-dasharray="4 3"';

/**
 * @param {number} x
 * @param {number} y
 * @param {boolean} isFilled
 * @param {string} colour
 * @param {number} radius
 */
export function dot(x, y, isFilled, colour = INK, radius = 3) {
  return `<circle cx="${tenth(x)}" cy="${tenth(y)}" r="${radius}" fill="${isFilled ? colour : "#fff"}" stroke="${colour}"/>`;
}

/** Room along a line, which labels take in turn. */
export class Lane {
  /** @type {[number, number][]} */
  taken = [];

  /**
   * False if that room is taken.
   * @param {number} left
   * @param {number} right
   */
  claim(left, right) {
    const isFree = this.taken.every(([from, to]) => right < from || left > to);
    if (isFree) {
      this.taken.push([left, right]);
    }
    return isFree;
  }
}
