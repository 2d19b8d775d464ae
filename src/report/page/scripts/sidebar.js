// Beside the figure: the open region's card, and the other regions in view.
import { button, linkRegions, make } from "./dom.js";
import { counted, rounded, whole } from "./format.js";
import { locus, regionsIn, scan } from "./scan.js";
import { linkTo, neighbourOf, regionView } from "./view.js";

const MOST_LISTED = 6;

/** @param {Region} region */
function listItem(region) {
  const about = [
    region.type,
    scan.groups.length > 1 && scan.groups[region.group]?.name,
    region.q !== null && `q = ${rounded(region.q, 2)}`,
    region.genes[0],
  ];
  return make(
    "li",
    { class: region.significant ? "significant" : "" },
    make("span", { class: "badge" }, whole(region.rank)),
    make("a", { "data-rank": `${region.rank}` }, locus(region)),
    make("span", { class: "quiet" }, about.filter(Boolean).join(" · ")),
  );
}

export class Sidebar {
  card = make("div", { id: "card" });
  list = make("div", { id: "nearby" });
  element = make("aside", { "aria-label": "Regions in view" }, this.card, this.list);
  /** @type {Region | null} */
  region = null;

  /** @param {import("./browser.js").Browser} browser */
  constructor(browser) {
    /** @param {1 | -1} step */
    const go = (step) => {
      const region = neighbourOf(browser.view, step);
      return region && browser.go(regionView(browser.view, region));
    };
    const close = () => {
      browser.go({ ...browser.view, region: null, group: -1 });
      browser.stage.focus({ preventScroll: true });
    };
    this.steps = make(
      "div",
      { class: "tools", hidden: "" },
      button("‹ Previous", () => go(-1), "Previous region by rank"),
      button("Next ›", () => go(1), "Next region by rank"),
      button("Close", close, "Close this region"),
    );
    this.card.after(this.steps);
  }

  /** @param {View} view */
  show(view) {
    const { region } = view;
    if (region !== this.region) {
      this.region = region;
      this.steps.hidden = !region;
      this.card.innerHTML = region?.card ?? "";
      if (region?.place) {
        const [start, end] = region.place.around.map(Math.round);
        const href = linkTo({ ...regionView(view, region), start, end, tracks: null });
        this.card.append(make("p", {}, make("a", { href }, "Zoom to the likely cause")));
      }
      if (region?.detailed) {
        const link = make(
          "a",
          { href: `#region-${region.rank}` },
          "Its haplotypes and other figures",
        );
        this.card.append(make("p", {}, link));
      }
    }
    const others = regionsIn(view).filter((other) => other !== region);
    const count = counted(others.length, region ? "other region" : "region");
    const best = others.length > MOST_LISTED ? `The best of ${count}` : count;
    this.list.replaceChildren(
      make("h3", {}, others.length > 0 ? `${best} in view` : region ? "" : "No region in view"),
      make("ol", {}, ...others.slice(0, MOST_LISTED).map(listItem)),
    );
    linkRegions(this.list);
  }
}
