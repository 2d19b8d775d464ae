// The scan that the page carries, unpacked as it is needed. packing.c gives the coding.
import { whole } from "./format.js";

/** @param {string} id */
function unpack(id) {
  const text = atob(document.getElementById(id)?.textContent ?? "");
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) {
    bytes[at] = text.charCodeAt(at);
  }
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate")));
}

/** @type {Scan} */
export const scan = await unpack("scan").json();

/**
 * @param {Uint8Array} bytes
 * @param {number} count
 * @param {number} scale
 */
function decode(bytes, count, scale) {
  const values = new Float64Array(count);
  for (let index = 0, at = 0, last = 0; index < count; index++) {
    const upwards = bytes[at] & 1;
    let code = bytes[at] & 0x7f;
    for (let weight = 0x80; bytes[at++] & 0x80; weight *= 0x80) {
      code += (bytes[at] & 0x7f) * weight;
    }
    last += upwards ? (code - 1) / 2 : -code / 2;
    values[index] = code === 0 ? Number.NaN : last / scale;
  }
  return values;
}

/** @type {Map<string, Promise<Float64Array>>} */
const unpacked = new Map();

/**
 * @param {number} group
 * @param {number | "start" | "end"} panel
 */
export function columnOf(group, panel) {
  const id = `windows-${group}-${panel}`;
  const { count, columns } = scan.groups[group];
  const decimals = typeof panel === "number" ? (columns[panel]?.decimals ?? 0) : 0;
  const column =
    unpacked.get(id) ??
    unpack(id)
      .arrayBuffer()
      .then((buffer) => decode(new Uint8Array(buffer), count, 10 ** decimals));
  unpacked.set(id, column);
  return column;
}

/** A column at a time, between the reader's steps, so that none of those waits for one. */
export async function unpackAhead() {
  for (const [group, { columns }] of scan.groups.entries()) {
    for (const panel of columns.keys()) {
      if (columns[panel]) {
        await new Promise((resume) => setTimeout(resume));
        await columnOf(group, panel);
      }
    }
  }
}

const genesByContig = Map.groupBy(scan.genes, (gene) => gene[0]);
const flaggedByContig = Map.groupBy(scan.flagged, (stretch) => stretch[0]);

/** @param {number} contig */
export const genesOn = (contig) => genesByContig.get(contig) ?? [];

/** @param {number} contig */
export const flaggedOn = (contig) => flaggedByContig.get(contig) ?? [];

/**
 * Those that overlap a stretch, by rank; all of them for contig -1.
 * @param {{contig: number, start: number, end: number}} stretch
 */
export function regionsIn({ contig, start, end }) {
  return scan.regions.filter(
    (region) =>
      contig < 0 || (region.contig === contig && region.start <= end && region.end >= start),
  );
}

/**
 * Whether a position is its peak, or one of its likely causes.
 * @param {Region} region
 * @param {View["mark"]} position
 */
export function states({ peak, place }, position) {
  return peak === position || Boolean(place?.variants.some(([snp]) => snp === position));
}

/** @param {number} rank */
export function regionRanked(rank) {
  return scan.regions.find((region) => region.rank === rank) ?? null;
}

/** @param {{contig: number, start: number, end: number}} stretch */
export function locus({ contig, start, end }) {
  const { name } = scan.contigs[contig];
  return start === end ? `${name}:${whole(start)}` : `${name}:${whole(start)}-${whole(end)}`;
}

export const genomeLength = scan.contigs.reduce((sum, { start, end }) => sum + end - start + 1, 0);

/** Near enough to size a view by. */
export const windowWidth = genomeLength / Math.max(1, scan.groups[0]?.count ?? 1) / scan.joined;
