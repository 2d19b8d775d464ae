// From what a reader types to places in the genome, and to rows of the table.
import { bases, whole } from "./format.js";
import { locus, regionRanked, regionsIn, scan, states } from "./scan.js";
import { moved, regionView, viewAround, wholeView, widthOf } from "./view.js";

const MOST_PLACES = 8;
const UNMATCHED = 3;

/** @param {string} name */
const folded = (name) => name.normalize().trim().toLowerCase();

/** @param {string} name */
const withoutChr = (name) => folded(name).replace(/^chr(?=.)/, "");

/**
 * 0 for the name itself, 1 for its start, 2 for another part.
 * @param {string} name
 * @param {string} wanted
 */
function closeness(name, wanted) {
  const at = name.indexOf(wanted);
  return name === wanted ? 0 : at < 0 ? UNMATCHED : Math.min(at, 1) + 1;
}

/** @param {string} typed */
function contigNamed(typed) {
  const exact = scan.contigs.findIndex(({ name }) => name === typed.trim());
  const wanted = withoutChr(typed);
  return exact >= 0 ? exact : scan.contigs.findIndex(({ name }) => withoutChr(name) === wanted);
}

const QUANTITY = String.raw`(\d[\d,_]*(?:\.\d+)?(?:e\d+)?)\s*(?:([kmg])b?|bp)?`;
const RANGE = new RegExp(String.raw`^${QUANTITY}(?:(?:\s*(?:[-–−]|\.\.)\s*|\s+)${QUANTITY})?$`);

/**
 * Such as 136,608,646 or 136-137Mb.
 * @param {string} typed
 */
function parseRange(typed) {
  const [, first, firstUnit, last, lastUnit] = RANGE.exec(folded(typed)) ?? [];
  if (first === undefined) {
    return null;
  }
  /** @type {(digits: string, unit?: string) => number} */
  const value = (digits, unit = " ") =>
    Math.round(Number(digits.replace(/[,_]/g, "")) * 1000 ** " kmg".indexOf(unit));
  const end = last === undefined ? value(first, firstUnit) : value(last, lastUnit);
  const shared = value(first, firstUnit ?? lastUnit);
  const start = shared <= end ? shared : value(first, firstUnit);
  return { start: Math.min(start, end), end: Math.max(start, end) };
}

/**
 * A contig and a range, parted by a colon or a space. A contig's name may hold colons.
 * @param {string} typed
 */
function parseLocus(typed) {
  for (const at of [typed.lastIndexOf(":"), typed.search(/\s/)]) {
    const contig = at > 0 ? contigNamed(typed.slice(0, at)) : -1;
    const range = parseRange(typed.slice(at + 1));
    if (contig >= 0 && range) {
      return { contig, ...range };
    }
  }
  return null;
}

/** @param {{contig: number, start: number, end: number}} stretch */
function wasScanned({ contig, start, end }) {
  return start <= scan.contigs[contig].end && end >= scan.contigs[contig].start;
}

/**
 * A position without a contig is first taken for a region's peak, then for one in view.
 * @param {string} typed
 * @param {View} view
 */
function stretchesFor(typed, view) {
  const stretch = parseLocus(typed);
  const range = contigNamed(typed) < 0 ? parseRange(typed) : null;
  if (stretch || !range) {
    return stretch && wasScanned(stretch) ? [stretch] : [];
  }
  const peaks = scan.regions.filter((region) => states(region, range.start));
  const contigs = new Set([
    ...peaks.map(({ contig }) => contig),
    view.contig,
    ...scan.contigs.keys(),
  ]);
  contigs.delete(-1);
  return [...contigs].map((contig) => ({ contig, ...range })).filter(wasScanned);
}

/** @param {{contig: number, start: number, end: number}} stretch */
function describeRegions(stretch) {
  const [region] = regionsIn(stretch);
  return region ? `in region ${region.rank}` : "in no region";
}

/** @type {string[] | undefined} */
let geneNames;

/**
 * The best first.
 * @param {string} text
 * @param {View} view
 * @returns {Place[]}
 */
export function findPlaces(text, view) {
  const typed = text.trim();
  const wanted = folded(typed);
  if (wanted === "") {
    return [];
  }
  const from = wholeView(view);
  /** @type {{grade: number, name: string, place: () => Place}[]} */
  const found = [];
  /** @type {(grade: number, name: string, place: () => Place) => unknown} */
  const offer = (grade, name, place) => grade < UNMATCHED && found.push({ grade, name, place });

  const ranked = regionRanked(Number(/^(?:#|rank|region)\s*(\d+)$/.exec(wanted)?.[1]));
  if (ranked) {
    const label = `Region ${ranked.rank}`;
    offer(0, "", () => ({ label, detail: locus(ranked), view: regionView(view, ranked) }));
  }
  for (const stretch of stretchesFor(typed, view).slice(0, MOST_PLACES)) {
    const { contig, start, end } = stretch;
    const stated = regionsIn(stretch).find(
      (region) => region.start === start && region.end === end,
    );
    offer(0, "", () => ({
      label: locus(stretch),
      detail: describeRegions(stretch),
      view: stated
        ? regionView(view, stated)
        : start === end
          ? viewAround(view, stretch, start)
          : moved(from, contig, start, Math.min(end, scan.contigs[contig].end)),
    }));
  }
  const named = contigNamed(typed);
  scan.contigs.forEach((contig, index) => {
    const grade = index === named ? 0 : closeness(folded(contig.name), wanted);
    offer(grade, contig.name, () => ({
      label: contig.name,
      detail: `contig of ${bases(widthOf(contig))}`,
      view: moved(from, index),
    }));
  });
  geneNames ??= scan.genes.map((gene) => folded(gene[4]));
  geneNames.forEach((name, index) => {
    offer(closeness(name, wanted), name, () => {
      const [contig, start, end, , label] = scan.genes[index];
      const stretch = { contig, start, end };
      const detail = `${locus(stretch)}, ${describeRegions(stretch)}`;
      return { label, detail, view: viewAround(view, stretch, label) };
    });
  });
  // An older scan names the genes of every region, but places only those of the best.
  for (const region of scan.allGenes ? [] : scan.regions.filter(({ detailed }) => !detailed)) {
    for (const label of region.genes) {
      offer(closeness(folded(label), wanted), label, () => ({
        label,
        detail: `in region ${region.rank}`,
        view: regionView(view, region),
      }));
    }
  }
  found.sort(
    (a, b) =>
      a.grade - b.grade ||
      a.name.length - b.name.length ||
      Number(a.name > b.name) - Number(a.name < b.name),
  );
  return found.slice(0, MOST_PLACES).map(({ place }) => place());
}

/**
 * Why there is no such place.
 * @param {string} text
 */
export function explainAbsence(text) {
  const stretch = parseLocus(text.trim());
  if (stretch) {
    const { name, start, end } = scan.contigs[stretch.contig];
    return `That lies outside the scan, which has ${name} from ${whole(start)} to ${whole(end)}.`;
  }
  const genes = scan.allGenes
    ? ""
    : scan.genes.length > 0
      ? " This scan kept only the genes near its regions."
      : " This scan has no genes; give it --genes.";
  return `No gene, contig or position matches “${text.trim()}”.${genes}`;
}

const tsvColumns = scan.header.trimEnd().split("\t");

/**
 * Of regions.tsv; empty for NA.
 * @param {Region} region
 * @param {string} column
 */
export function cellOf(region, column) {
  const cell = region.tsv.trimEnd().split("\t")[tsvColumns.indexOf(column)] ?? "NA";
  return cell === "NA" ? "" : cell;
}

/**
 * The regions that match exactly or, if none does, in part; each with the genes that match.
 * @param {string} text
 * @returns {Map<Region, string[]>}
 */
export function findRegions(text) {
  const wanted = folded(text);
  const contig = contigNamed(text);
  const stretch = parseLocus(text.trim());
  const range = contig < 0 ? parseRange(text) : null;
  const graded = scan.regions.map((region) => {
    const within = stretch ?? (range && { ...range, contig: region.contig });
    const overlaps =
      within?.contig === region.contig && within.start <= region.end && within.end >= region.start;
    const words = [
      scan.contigs[region.contig].name,
      region.type,
      ...["type", "population", "selected_in", "flags"].flatMap((name) =>
        cellOf(region, name).split(","),
      ),
      ...region.genes,
    ];
    const grade = words.reduce(
      (best, word) => Math.min(best, closeness(folded(word), wanted)),
      UNMATCHED,
    );
    return { region, grade: overlaps || region.contig === contig ? 0 : grade };
  });
  const worst = contig >= 0 || graded.some(({ grade }) => grade === 0) ? 0 : UNMATCHED - 1;
  return new Map(
    graded
      .filter(({ grade }) => grade <= worst)
      .map(({ region }) => [
        region,
        region.genes.filter((gene) => closeness(folded(gene), wanted) <= worst),
      ]),
  );
}
