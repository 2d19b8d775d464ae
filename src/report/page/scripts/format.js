// Numbers and names as a reader sees them.

const grouped = new Intl.NumberFormat("en");

/** @param {number} value */
export function whole(value) {
  return grouped.format(Math.round(value));
}

/**
 * @param {number} value
 * @param {number} decimals
 */
export function fixed(value, decimals) {
  return decimals === 0 ? whole(value) : value.toFixed(decimals);
}

/**
 * @param {number} value
 * @param {number} digits
 */
export function rounded(value, digits) {
  const near = Number(value.toPrecision(digits));
  if (Math.abs(near) >= 1000) {
    return whole(value);
  }
  return near !== 0 && Math.abs(near) < 1e-4 ? near.toExponential() : String(near);
}

/** @param {number} length */
export function bases(length) {
  const power = clamp(Math.floor(Math.log10(length) / 3), 0, 3);
  return `${rounded(length / 1000 ** power, 3)} ${["bp", "kb", "Mb", "Gb"][power]}`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}
