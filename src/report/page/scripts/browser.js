// The genome browser: its controls, its figure and its address.
import { button, copyButton, make, savePng, saveSvg } from "./dom.js";
import { drawFigure, titleOf } from "./figure.js";
import { bases } from "./format.js";
import { Gestures } from "./gestures.js";
import { scan } from "./scan.js";
import { Sidebar } from "./sidebar.js";
import { isWhole, linkTo, panelsOf, panned, viewOf, wholeView, widthOf, zoomed } from "./view.js";

/** In pixels. At a journal's 183 mm, its type is then of 7 points. */
const PAPER_WIDTH = 815;

/** In ms. Browsers limit how often the address may change. */
const ADDRESS_DELAY = 150;

const HELP =
  "Scroll over a track to zoom, and drag to pan; drag along the ruler to zoom to a stretch. " +
  "Point at a track for its values, and click a peak, a gene or a contig to go there.";
const KEYS =
  " Keys: ← → pan, + − zoom, 0 all, [ ] contigs, n p regions; comma, full stop and ↑ ↓ move a " +
  "cursor, which Enter follows; / searches.";

export class Browser {
  view = wholeView();
  /** @type {Drawing | null} */
  drawing = null;
  isDrawing = false;
  addressTimer = 0;
  picture = make("div");
  stage = make(
    "div",
    {
      id: "stage",
      tabindex: "0",
      role: "application",
      "aria-label": "Genome browser",
      "aria-describedby": "help",
    },
    this.picture,
  );
  where = make("output", { id: "where" });
  populations = make("select", { "aria-label": "Population in front" });
  choices = scan.panels.map(() => make("input", { type: "checkbox" }));

  /** @param {Element} section */
  constructor(section) {
    this.section = section;
    this.gestures = new Gestures(this);
    this.sidebar = new Sidebar(this);
    const joined =
      scan.joined > 1
        ? ` To keep this page small, windows away from the top regions are joined ${scan.joined} at a time, with their highest score and mean statistics; windows.tsv has each.`
        : "";
    const help = make(
      "p",
      { id: "help", class: "quiet" },
      HELP,
      make("span", { class: "keys" }, KEYS),
      joined,
    );
    const body = make(
      "div",
      { class: "beside" },
      make("div", {}, this.stage, help),
      this.sidebar.element,
    );
    section.append(make("div", { id: "browser" }, this.makeTools(), body));
    addEventListener("hashchange", () => this.obeyAddress());
    new ResizeObserver(() => this.draw()).observe(help);
    this.obeyAddress();
    this.draw();
  }

  makeTools() {
    this.populations.append(
      make("option", { value: "-1" }, "All populations"),
      ...scan.groups.map(({ name }, group) => make("option", { value: `${group}` }, name)),
    );
    this.populations.hidden = scan.groups.length < 2;
    this.populations.addEventListener("change", () =>
      this.adjust({ ...this.view, group: Number(this.populations.value) }),
    );
    /** @param {typeof saveSvg} save */
    const saving = (save) => async () => {
      const { view } = this;
      const name =
        view.contig < 0
          ? "genome"
          : titleOf(view)
              .replaceAll(",", "")
              .replace(/[^\w.-]+/g, "_");
      save(name, (await drawFigure(view, PAPER_WIDTH, true)).markup);
    };
    return make(
      "div",
      { class: "tools" },
      make(
        "span",
        { class: "joined" },
        button("←", () => this.adjust(panned(this.view, -0.5)), "Pan left"),
        button("−", () => this.zoom(2), "Zoom out"),
        button("+", () => this.zoom(0.5), "Zoom in"),
        button("→", () => this.adjust(panned(this.view, 0.5)), "Pan right"),
        button("All", () => this.go(wholeView(this.view)), "Show all that was scanned"),
      ),
      this.where,
      this.populations,
      this.makeChooser(),
      copyButton("Copy link", () => new URL(linkTo(this.view), location.href).href),
      make(
        "span",
        { class: "joined" },
        button("SVG", saving(saveSvg), "Save this view as SVG"),
        button("PNG", saving(savePng), "Save this view as PNG"),
      ),
    );
  }

  makeChooser() {
    const labels = scan.panels.map(({ label, meaning }, index) =>
      make(
        "label",
        {},
        this.choices[index],
        make("b", {}, label),
        make("span", { class: "quiet" }, meaning ?? ""),
      ),
    );
    const usual = button("The usual tracks", () => this.adjust({ ...this.view, tracks: null }));
    const summary = make("summary", { class: "button" }, "Tracks");
    const chooser = make(
      "details",
      { class: "chooser" },
      summary,
      make("div", {}, ...labels, usual),
    );
    chooser.addEventListener("change", () =>
      this.adjust({
        ...this.view,
        tracks: this.choices.flatMap(({ checked }, index) => (checked ? [index] : [])),
      }),
    );
    chooser.addEventListener("keydown", ({ key }) => {
      if (key === "Escape") {
        chooser.open = false;
        summary.focus();
      }
    });
    addEventListener("pointerdown", (event) => {
      chooser.open &&= event.composedPath().includes(chooser);
    });
    return chooser;
  }

  obeyAddress() {
    const view = viewOf(location.hash);
    if (view || location.hash === "") {
      this.show(view ?? wholeView());
    }
    if (view) {
      this.reveal();
    }
  }

  reveal() {
    this.section.scrollIntoView();
    this.stage.focus({ preventScroll: true });
  }

  /**
   * A step that Back undoes.
   * @param {View} view
   */
  go(view) {
    if (this.addressTimer) {
      history.replaceState(null, "", linkTo(this.view));
    }
    history.pushState(null, "", linkTo(view));
    this.show(view);
  }

  /**
   * A step that takes the place of the last one.
   * @param {View} view
   */
  adjust(view) {
    this.show(view);
    const { hash } = location;
    this.addressTimer = setTimeout(() => {
      this.addressTimer = 0;
      if (location.hash === hash) {
        history.replaceState(null, "", linkTo(view));
      }
    }, ADDRESS_DELAY);
  }

  /**
   * About the peak or the position searched for, if that is in view, and else the middle.
   * @param {number} factor
   */
  zoom(factor) {
    const { contig, start, end, region, mark } = this.view;
    const focus = typeof mark === "number" ? mark : (region?.peak ?? 0);
    const position = focus >= start && focus <= end ? focus : (start + end) / 2;
    const best = scan.regions[0]?.contig ?? 0;
    this.adjust(zoomed(this.view, factor, { contig: contig < 0 ? best : contig, position }));
  }

  /** @param {View} view */
  show(view) {
    clearTimeout(this.addressTimer);
    this.addressTimer = 0;
    this.view = view;
    this.gestures.reset();
    this.draw();
  }

  /** Views that come and go while one is being drawn are passed over. */
  async draw() {
    if (this.isDrawing) {
      return;
    }
    this.isDrawing = true;
    this.stage.ariaBusy = "true";
    try {
      let [view, width] = [this.drawing?.axis.view, this.picture.firstElementChild?.clientWidth];
      while (
        this.stage.clientWidth > 0 &&
        (view !== this.view || width !== this.stage.clientWidth)
      ) {
        [view, width] = [this.view, this.stage.clientWidth];
        this.drawing = await drawFigure(view, width);
        this.picture.innerHTML = this.drawing.markup;
        this.describe(view);
      }
    } finally {
      this.isDrawing = false;
      this.stage.ariaBusy = "false";
    }
  }

  /** @param {View} view */
  describe(view) {
    const width = view.contig < 0 ? "" : bases(widthOf(view));
    this.where.replaceChildren(
      make("b", {}, titleOf(view)),
      " ",
      make("span", { class: "quiet" }, width),
    );
    this.populations.value = `${view.group}`;
    const shown = panelsOf(view);
    this.choices.forEach((choice, index) => {
      choice.checked = shown.includes(index);
    });
    this.stage.classList.toggle("pans", !isWhole(view));
    this.sidebar.show(view);
  }
}
