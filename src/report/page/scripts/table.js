// The table of regions: filtering it, sorting it and taking it away.
import { button, copyButton, download, linkRegions, make } from "./dom.js";
import { clamp, counted, whole } from "./format.js";
import { scan } from "./scan.js";
import { cellOf, explainAbsence, findPlaces, findRegions } from "./search.js";
import { linkTo, wholeView, widthOf } from "./view.js";

const MOST_AT_ONCE = 1000;

/**
 * By the last class of a heading. Empty text and null come last.
 * @type {Record<string, (region: Region) => number | string | null>}
 */
const SORT_KEYS = {
  rank: (region) => region.rank,
  region: (region) => scan.contigs[region.contig].offset + region.start,
  width: widthOf,
  kind: (region) => region.type,
  population: (region) => cellOf(region, "population"),
  selected: (region) => cellOf(region, "selected_in"),
  score: (region) => region.score,
  p: (region) => region.p,
  q: (region) => region.q,
  call: (region) => ({ yes: 0, no: 1 })[cellOf(region, "significant")] ?? null,
  s: (region) => Number(cellOf(region, "s")) || null,
  flags: (region) => cellOf(region, "flags"),
  genes: (region) => region.genes[0] ?? null,
  evidence: (region) => cellOf(region, "evidence"),
};

const collator = new Intl.Collator("en", { numeric: true });

/**
 * @param {Region[]} regions
 * @param {string} column
 * @param {number} direction
 */
function sorted(regions, column, direction) {
  const keyed = regions.map((region) => ({ region, key: SORT_KEYS[column](region) ?? "" }));
  keyed.sort(({ key: a }, { key: b }) =>
    a === "" || b === ""
      ? Number(a === "") - Number(b === "")
      : direction *
        (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(`${a}`, `${b}`)),
  );
  return keyed.map(({ region }) => region);
}

/**
 * The genes that were searched for lead their cell, however far they are from the peak.
 * @param {Element | null} cell
 * @param {Region} region
 * @param {string[]} matches
 */
function leadWith(cell, region, matches) {
  const names = [...new Set([...matches, ...region.genes])];
  const shown = names
    .slice(0, 3)
    .flatMap((name, index) => [
      index > 0 ? ", " : "",
      make("i", {}, matches.includes(name) ? make("mark", {}, name) : name),
    ]);
  const rest = names.length > 3 ? ` +${whole(names.length - 3)}` : "";
  cell?.replaceChildren(...shown, make("span", { class: "quiet" }, rest));
}

/** @param {Region[]} regions */
const asTsv = (regions) => scan.header + regions.map(({ tsv }) => tsv).join("");

export class Ranking {
  filter = make("input", {
    id: "filter",
    type: "search",
    placeholder: "Filter the regions",
    "aria-label": "Filter the regions by gene, position, contig, type, population or flag",
  });
  status = make("span", { id: "listed", role: "status" });
  more = button("", () => {
    this.limit = this.limit < MOST_AT_ONCE ? MOST_AT_ONCE : this.limit + MOST_AT_ONCE;
    this.refresh();
    this.frame.focus({ preventScroll: true });
  });
  order = { column: "rank", direction: 1 };
  limit = clamp(scan.regions.filter(({ significant }) => significant).length, 5, 20);
  /** @type {Region[]} */
  shown = [];

  /** @param {HTMLTableElement} table */
  constructor(table) {
    this.table = table;
    this.frame = table.parentElement ?? table;
    this.frame.tabIndex = -1;
    const headings = [...table.querySelectorAll("th")];
    for (const heading of headings) {
      const sort = () => {
        const direction = heading.ariaSort === "ascending" ? -1 : 1;
        for (const other of headings) {
          other.ariaSort = other !== heading ? null : direction > 0 ? "ascending" : "descending";
        }
        this.order = { column: [...heading.classList].at(-1) ?? "rank", direction };
        this.refresh();
      };
      heading.replaceChildren(button(heading.textContent ?? "", sort));
    }
    /** @type {(name: string, content: string) => void} */
    const save = (name, content) =>
      download(name, new Blob([content], { type: "text/tab-separated-values" }));
    const bed = () => sorted(scan.regions, "region", 1).map((region) => region.bed);
    const away = make(
      "span",
      { class: "joined" },
      button("TSV", () => save("regions.tsv", asTsv(scan.regions)), "Save all regions as TSV"),
      button("BED", () => save("regions.bed", bed().join("")), "Save all regions as BED"),
      copyButton("Copy", () => asTsv(scan.regions)),
    );
    this.frame.before(make("div", { class: "tools spread" }, this.filter, away));
    this.frame.after(make("div", { class: "tools" }, this.more, this.status));
    this.filter.addEventListener("input", () => this.refresh());
    this.filter.addEventListener(
      "keydown",
      ({ key }) => key === "Enter" && this.status.querySelector("a")?.click(),
    );
    document.addEventListener("copy", (event) => this.copy(event));

    // A printout is the same whatever was done on the screen.
    const paper = () => this.fill(scan.regions.slice(0, scan.printed));
    addEventListener("beforeprint", paper);
    addEventListener("afterprint", () => this.refresh());
    matchMedia("print").addEventListener("change", ({ matches }) =>
      matches ? paper() : this.refresh(),
    );
    this.refresh();
  }

  /** @param {Region[]} regions */
  fill(regions) {
    this.shown = regions;
    this.table.tBodies[0].innerHTML = regions.map(({ row }) => row).join("");
    linkRegions(this.table);
  }

  refresh() {
    const typed = this.filter.value.trim();
    const matches = typed === "" ? null : findRegions(typed);
    const regions = sorted(
      matches ? [...matches.keys()] : scan.regions,
      this.order.column,
      this.order.direction,
    );
    this.fill(regions.slice(0, matches ? Math.max(this.limit, 100) : this.limit));
    this.shown.forEach((region, index) => {
      const genes = matches?.get(region) ?? [];
      if (genes.length > 0) {
        leadWith(this.table.tBodies[0].rows[index].querySelector(".genes"), region, genes);
      }
    });
    const hidden = regions.length - this.shown.length;
    this.more.hidden = hidden === 0;
    this.more.textContent =
      regions.length > MOST_AT_ONCE ? "Show more" : `Show all ${whole(regions.length)}`;
    const all = counted(scan.regions.length, "region");
    const listed = `${whole(this.shown.length)} of ${all}`;
    if (!matches) {
      this.status.replaceChildren(hidden > 0 ? listed : all);
      return;
    }
    const [place] = findPlaces(typed, wholeView());
    this.status.replaceChildren(
      regions.length > 0 ? `${whole(regions.length)} of ${all} match. ` : "No region matches. ",
      place
        ? make("a", { href: linkTo(place.view) }, `Show ${place.label} in the browser`)
        : regions.length > 0
          ? ""
          : explainAbsence(typed),
    );
  }

  /**
   * A copy of several cells is their rows of regions.tsv, with every gene and plain numbers.
   * @param {ClipboardEvent} event
   */
  copy(event) {
    const selection = getSelection();
    const range = selection?.rangeCount ? selection.getRangeAt(0) : null;
    const holder = range?.commonAncestorContainer;
    if (
      range &&
      holder instanceof Element &&
      this.frame.contains(holder) &&
      !holder.closest("td")
    ) {
      const { rows } = this.table.tBodies[0];
      event.clipboardData?.setData(
        "text/plain",
        asTsv(this.shown.filter((_, index) => range.intersectsNode(rows[index]))),
      );
      event.preventDefault();
    }
  }
}
