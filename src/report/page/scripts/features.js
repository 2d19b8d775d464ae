// The tracks that are not columns of the windows: genes, what was left out, and a region's own.
import { valueAxis } from "./axes.js";
import { clamp, rounded, whole } from "./format.js";
import { flaggedOn, genesOn, locus, scan } from "./scan.js";
import {
  ACCENT,
  box,
  dot,
  fill,
  fitted,
  GREY,
  INK,
  Lane,
  QUIET,
  stroke,
  TYPE_SIZE,
  tenth,
  text,
  textWidth,
} from "./svg.js";
import { viewAround } from "./view.js";
import { windowTrack } from "./windows.js";

const GENE_LANES = 4;
const LANE_HEIGHT = 21;
const MOST_NAMED = 400;

/**
 * The part of a stretch that is in view, in pixels.
 * @param {Axis} axis
 * @param {Gene | Flagged} stretch
 * @returns {[number, number]}
 */
function extentOf({ x, left, right }, [contig, start, end]) {
  return [clamp(x(contig, start - 0.5), left, right), clamp(x(contig, end + 0.5), left, right)];
}

/**
 * @template {Gene | Flagged} Stretch
 * @param {Stretch[]} stretches
 * @param {View} view
 */
function inView(stretches, view) {
  return stretches.filter(([, start, end]) => start <= view.end && end >= view.start);
}

/**
 * @param {number} from
 * @param {number} to
 * @param {number} y
 * @param {number} strand
 */
function arrow(from, to, y, strand) {
  if (strand === 0 || to - from < 3) {
    return box(from, to, y - 2.5, y + 2.5);
  }
  const [tail, tip] = strand > 0 ? [from, to] : [to, from];
  const neck = tenth(tip - strand * Math.min(4, to - from));
  return `M${tenth(tail)} ${y - 2.5}H${neck}L${tenth(tip)} ${y}L${neck} ${y + 2.5}H${tenth(tail)}z`;
}

/**
 * The gene that was searched for is named first, and then those nearest the peak, or the longest.
 * @param {Gene[]} genes
 * @param {Axis} axis
 */
function packGenes(genes, axis) {
  const { mark, region } = axis.view;
  const focus = typeof mark === "number" ? mark : region?.peak;
  /** @param {Gene} gene */
  const turn = ([, start, end, , name]) =>
    name === mark ? -Infinity : focus ? Math.max(start - focus, focus - end, 0) : start - end;
  const lanes = Array.from({ length: GENE_LANES }, () => new Lane());
  return genes
    .toSorted((a, b) => turn(a) - turn(b))
    .map((gene) => {
      const [from, to] = extentOf(axis, gene);
      if (genes.length > MOST_NAMED && gene[4] !== mark) {
        return { gene, from, to, lane: GENE_LANES, name: "", middle: from, half: 0 };
      }
      const name = fitted(gene[4], 160, TYPE_SIZE, "italic");
      const half = textWidth(name, TYPE_SIZE, "italic") / 2;
      const middle = clamp((from + to) / 2, axis.left + half, axis.right - half);
      const [left, right] = [Math.min(from, middle - half) - 2, Math.max(to, middle + half) + 2];
      const lane = lanes.findIndex((one) => one.claim(left, right));
      return {
        gene,
        from,
        to,
        lane: lane < 0 ? GENE_LANES : lane,
        name,
        middle,
        half: lane < 0 ? 0 : half,
      };
    });
}

/**
 * @param {Axis} axis
 * @returns {Track[]}
 */
export function geneTracks(axis) {
  const { view } = axis;
  if (view.contig < 0 || scan.genes.length === 0) {
    return [];
  }
  const packed = packGenes(inView(genesOn(view.contig), view), axis);
  const unnamed = packed.filter(({ lane }) => lane === GENE_LANES);
  const numLanes = packed.length > MOST_NAMED ? 1 : GENE_LANES;
  /** @param {number} lane */
  const level = (lane) =>
    lane < GENE_LANES ? lane * LANE_HEIGHT + 19 : numLanes * LANE_HEIGHT + 6;
  const named = packed
    .filter(({ lane }) => lane < GENE_LANES)
    .map(({ gene, from, to, lane, name, middle }) => {
      const colour = gene[4] === view.mark ? ACCENT : INK;
      const shape = fill(arrow(from, to, level(lane), gene[3]), colour === INK ? QUIET : colour);
      return shape + text(name, middle, level(lane) - 5, "middle", colour, 'font-style="italic"');
    });
  const y = level(GENE_LANES);
  const rest = new Set(
    unnamed.map(({ from, to }) => box(Math.round(from), Math.round(to), y - 2.5, y + 2.5)),
  );
  const absence = scan.allGenes ? "No genes here" : "Genes were kept only near the top regions";
  return [
    {
      name: "genes",
      label: "Genes",
      owner:
        unnamed.length > 0 ? `${whole(named.length)} of ${whole(packed.length)} named` : undefined,
      height: numLanes * LANE_HEIGHT + 14,
      markup:
        packed.length > 0
          ? named.join("") + fill([...rest].join(""), GREY)
          : text(absence, (axis.left + axis.right) / 2, y / 2, "middle"),
      keys: [],
      read(x, pointer) {
        const [hit] = packed
          .filter(
            ({ from, to, middle, half }) =>
              (x > from - 3 && x < to + 3) || Math.abs(x - middle) < half,
          )
          .sort(
            (a, b) => Math.abs(level(a.lane) - 5 - pointer) - Math.abs(level(b.lane) - 5 - pointer),
          );
        if (!hit) {
          return null;
        }
        const [contig, start, end, strand, name] = hit.gene;
        const stretch = { contig, start, end };
        const lines = [name, locus(stretch) + [", − strand", "", ", + strand"][strand + 1]];
        return { x, y: level(hit.lane), lines, target: viewAround(view, stretch, name) };
      },
    },
  ];
}

/**
 * @param {Axis} axis
 * @returns {Track[]}
 */
export function flaggedTracks(axis) {
  const { view } = axis;
  const stretches = inView(flaggedOn(view.contig), view);
  /** @param {boolean} inversions */
  const path = (inversions) =>
    stretches
      .filter((stretch) => (stretch[3] === "inversion") === inversions)
      .map((stretch) => box(...extentOf(axis, stretch), 4, 12))
      .join("");
  /** @type {Track} */
  const track = {
    name: "flagged",
    label: "Flagged",
    meaning: "Stretches that were left out as empty or poorly called, and likely inversions.",
    height: 16,
    markup: fill(path(false), GREY) + fill(path(true), "#e69f00"),
    keys: path(true) ? [{ label: "Likely inversion", colour: "#e69f00", shape: "box" }] : [],
    read(x) {
      const hit = stretches.find((stretch) => {
        const [from, to] = extentOf(axis, stretch);
        return x > from - 2 && x < to + 2;
      });
      if (!hit) {
        return null;
      }
      const [contig, start, end, flags] = hit;
      const why =
        flags === "inversion" ? "A likely inversion" : `Left out: ${flags.replaceAll(",", ", ")}`;
      return { x, y: 8, lines: [locus({ contig, start, end }), why] };
    },
  };
  return stretches.length > 0 ? [track] : [];
}

/**
 * Each SNP's probability of having caused the open region's sweep.
 * @param {Axis} axis
 * @returns {Track[]}
 */
export function variantTracks(axis) {
  const { view } = axis;
  const { contig } = view;
  if (!view.region?.place) {
    return [];
  }
  const { low, high, leastTop, colour, variants } = view.region.place;
  const height = 72;
  const top = Math.max(leastTop, ...variants.map(([, probability]) => probability));
  const { y, markup: scale } = valueAxis(axis, 0, top, 10, height - 6);
  const shown = variants
    .filter(([position]) => position >= view.start && position <= view.end)
    .map(([position, probability, frequency, credible]) => ({
      x: axis.x(contig, position),
      y: y(probability),
      credible,
      lines: [
        locus({ contig, start: position, end: position }),
        `Probability ${rounded(probability, 2)}${credible ? ", in the credible set" : ""}`,
        frequency === null ? "" : `Frequency ${rounded(frequency, 2)}`,
      ],
    }))
    .sort((a, b) => Number(a.credible) - Number(b.credible));
  const stems = shown.map((snp) => {
    const ink = snp.credible ? colour : GREY;
    return (
      stroke(`M${tenth(snp.x)} ${y(0)}V${tenth(snp.y)}`, ink, 0.7) + dot(snp.x, snp.y, true, ink, 2)
    );
  });
  const [from, to] = extentOf(axis, [contig, low, high, ""]);
  return [
    {
      name: "variants",
      label: "Probability",
      owner: "of being the cause",
      height,
      markup:
        (from < to ? fill(box(from, to, 4, y(0)), colour, 0.15) : "") + scale + stems.join(""),
      keys: [
        { label: "90% interval of position", colour, shape: "tint" },
        { label: "Credible SNP", colour, shape: "dot" },
      ],
      read(x, level) {
        /** @param {{x: number, y: number}} snp */
        const distance = (snp) => Math.hypot(snp.x - x, snp.y - level);
        const near = shown.filter((snp) => Math.abs(snp.x - x) <= 20);
        return near.sort((a, b) => distance(a) - distance(b))[0] ?? null;
      },
    },
  ];
}

/**
 * Both sides of a comparison, where the windows have only one.
 * @param {Axis} axis
 */
export function populationTracks(axis) {
  const { region } = axis.view;
  const measures = [
    { name: "pi_each", label: "π per bp", decimals: 5 },
    { name: "homozygosity_each", label: "H12 or G12", decimals: 3 },
  ];
  return (region?.populations.length ? measures : []).map(({ name, label, decimals }, index) => {
    const series = (region?.populations ?? []).toReversed().map(({ name, colour, steps }) => ({
      group: -1,
      name,
      colour,
      inFront: true,
      runs: /** @type {Series["runs"]} */ ([[region?.contig, 0, steps.length]]),
      starts: Float64Array.from(steps, (step) => step[0]),
      ends: Float64Array.from(steps, (step) => step[1]),
      values: Float64Array.from(steps, (step) => step[2 + index] ?? Number.NaN),
      decimals,
      median: null,
      threshold: null,
    }));
    const meaning =
      "Near this region. The selected population has less π and more H12 (G12 without phase).";
    const track = windowTrack(
      { name, label, meaning, role: "statistic", fromZero: true },
      series,
      axis,
    );
    return { ...track, owner: "each population" };
  });
}
