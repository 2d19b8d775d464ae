// Brings the page to life. Its verdict, table and figures are whole without this.
import { Browser } from "./browser.js";
import { button, copyButton, linkRegions, make, saveSvg } from "./dom.js";
import { offerFinder } from "./finder.js";
import { scan, unpackAhead } from "./scan.js";
import { Ranking } from "./table.js";
import { viewOf } from "./view.js";

/** @param {HTMLElement} figure */
function offerSaving(figure) {
  const svg = figure.querySelector("svg");
  if (svg) {
    const save = () =>
      saveSvg(figure.dataset.name ?? "figure", new XMLSerializer().serializeToString(svg));
    figure
      .querySelector("figcaption")
      ?.append(button("SVG", save, `Save as SVG: ${svg.ariaLabel}`));
  }
}

/** A link to a folded region unfolds it. */
function unfoldTarget() {
  document.querySelector("article:target details")?.setAttribute("open", "");
}

/** @param {Element} section */
function offerBrowser(section) {
  const browser = new Browser(section);
  offerFinder(document.querySelector("nav > div") ?? section, browser);
  linkRegions(document);
  // The address may be that link already, and then the browser would hear nothing.
  addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    const view = viewOf(link?.getAttribute("href") ?? "");
    if (view && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
      event.preventDefault();
      browser.go({ ...view, tracks: browser.view.tracks });
      browser.reveal();
    }
  });
}

document.body.classList.add("live");
document.querySelectorAll("figure").forEach(offerSaving);
const paragraph = document.getElementById("paragraph");
paragraph?.after(
  make(
    "div",
    { class: "tools" },
    copyButton("Copy the paragraph", () => paragraph.textContent ?? ""),
  ),
);
const ranking = document.getElementById("ranking");
if (ranking instanceof HTMLTableElement && scan.regions.length > 0) {
  new Ranking(ranking);
}
const genome = document.getElementById("genome");
if (genome) {
  offerBrowser(genome);
  unpackAhead();
}
addEventListener("hashchange", unfoldTarget);
unfoldTarget();
