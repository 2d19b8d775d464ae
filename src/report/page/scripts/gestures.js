// The pointer and the keyboard on the figure.
import { overviewOf } from "./axes.js";
import { make } from "./dom.js";
import { clamp } from "./format.js";
import { scan, windowWidth } from "./scan.js";
import { moved, neighbourOf, panned, regionView, wholeView, widthOf, zoomed } from "./view.js";

/** A press that moves by fewer pixels is a click. */
const LEAST_DRAG = 4;

/** In ms. A wheel that was turning the page so lately goes on turning it. */
const SCROLLING = 500;

export class Gestures {
  tip = make("div", { class: "tip", role: "status", hidden: "" });
  spot = make("div", { class: "spot", hidden: "" });
  band = make("div", { class: "band", hidden: "" });
  /** Of the keyboard. */
  cursor = { x: Number.NaN, track: 0 };
  /** @type {Reading | null} */
  reading = null;
  /** @type {{x: number, axis: Axis, selects: boolean, dragged: boolean} | null} */
  press = null;
  scrolledAt = -Infinity;

  /** @param {import("./browser.js").Browser} browser */
  constructor(browser) {
    this.browser = browser;
    const { stage } = browser;
    stage.append(this.band, this.spot, this.tip);
    stage.addEventListener("pointerdown", (event) => this.begin(event));
    stage.addEventListener("pointermove", (event) => this.move(event));
    stage.addEventListener("pointerup", (event) => this.end(event));
    stage.addEventListener("pointercancel", () => this.release());
    stage.addEventListener(
      "pointerleave",
      (event) => event.pointerType === "touch" || this.show(null),
    );
    stage.addEventListener("blur", () => this.show(null));
    stage.addEventListener("wheel", (event) => this.turn(event), { passive: false });
    stage.addEventListener("keydown", (event) => this.key(event));
    addEventListener("wheel", (event) => {
      this.scrolledAt = event.defaultPrevented ? this.scrolledAt : event.timeStamp;
    });
  }

  /** @param {MouseEvent} event */
  pointOf(event) {
    const frame = this.browser.stage.getBoundingClientRect();
    return { x: event.clientX - frame.left, y: event.clientY - frame.top };
  }

  /**
   * @param {{x: number, y: number}} point
   * @returns {Reading | null}
   */
  read({ x, y }) {
    const { drawing, view } = this.browser;
    if (!drawing || x < drawing.axis.left - 4 || x > drawing.axis.right + 4) {
      return null;
    }
    const { axis, tracks, overview, bottom } = drawing;
    const track = tracks.find(({ top, height }) => y >= top && y < top + height);
    const reading = track?.read(x, y - track.top);
    if (track && reading) {
      return { ...reading, x: clamp(reading.x, axis.left, axis.right), y: reading.y + track.top };
    }
    if (y > overview && view.contig >= 0) {
      return null;
    }
    const { contig, position } = overviewOf(axis).at(x);
    const half = widthOf(view) / 2;
    const target =
      contig === view.contig
        ? moved(view, contig, position - half, position + half - 1)
        : moved(view, contig);
    return y > bottom + overview ? null : { x, y, lines: [scan.contigs[contig].name], target };
  }

  /** @param {Reading | null} reading */
  show(reading) {
    const { tip, spot, browser } = this;
    this.reading = reading;
    tip.hidden = spot.hidden = !reading;
    browser.stage.classList.toggle("leads", Boolean(reading?.target));
    if (reading) {
      const { x, y, lines } = reading;
      tip.replaceChildren(...lines.map((line) => make("div", {}, line)));
      const fits = x + 14 + tip.offsetWidth < browser.stage.clientWidth;
      tip.style.translate = `${fits ? x + 14 : Math.max(x - 14 - tip.offsetWidth, 0)}px ${y + 10}px`;
      spot.style.translate = `${x}px ${y}px`;
    }
  }

  follow() {
    if (this.reading?.target) {
      this.browser.go(this.reading.target);
    }
  }

  /** @param {PointerEvent} event */
  begin(event) {
    const { drawing, stage, view } = this.browser;
    if (drawing && event.button === 0 && event.isPrimary) {
      const { x, y } = this.pointOf(event);
      const onBar = y <= drawing.overview;
      const selects = event.shiftKey || view.contig < 0 || y < (drawing.tracks[0]?.top ?? 0);
      this.press = {
        x,
        axis: onBar ? overviewOf(drawing.axis) : drawing.axis,
        selects,
        dragged: false,
      };
      stage.setPointerCapture(event.pointerId);
    }
  }

  /** @param {PointerEvent} event */
  move(event) {
    const { press, band } = this;
    const point = this.pointOf(event);
    if (!press) {
      this.show(this.read(point));
      return;
    }
    press.dragged ||= Math.abs(point.x - press.x) >= LEAST_DRAG;
    const { view, left, right } = press.axis;
    if (press.dragged && press.selects) {
      const [from, to] = [press.x, point.x].map((x) => clamp(x, left, right));
      band.hidden = false;
      band.style.left = `${Math.min(from, to)}px`;
      band.style.width = `${Math.abs(to - from)}px`;
      this.show(null);
    } else if (press.dragged) {
      this.browser.adjust(panned(view, (press.x - point.x) / (right - left)));
    }
  }

  /** @param {PointerEvent} event */
  end(event) {
    const { press, browser } = this;
    const point = this.pointOf(event);
    this.release();
    if (press && !press.dragged) {
      this.show(this.read(point));
      this.follow();
    } else if (press?.selects) {
      // Of a selection across contigs, the one in its middle is kept.
      const { contig } = press.axis.at((press.x + point.x) / 2);
      const { start, end } = scan.contigs[contig];
      const [from, to] = [Math.min(press.x, point.x), Math.max(press.x, point.x)].map(
        press.axis.at,
      );
      browser.go(
        moved(
          browser.view,
          contig,
          from.contig < contig ? start : from.position,
          to.contig > contig ? end : to.position,
        ),
      );
    }
  }

  release() {
    this.press = null;
    this.band.hidden = true;
  }

  /** @param {WheelEvent} event */
  turn(event) {
    const { drawing, view } = this.browser;
    const { x } = this.pointOf(event);
    const scrolls = event.timeStamp - this.scrolledAt < SCROLLING;
    if (!drawing || (!event.ctrlKey && (scrolls || x < drawing.axis.left))) {
      return;
    }
    const { left, right, at } = drawing.axis;
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    const isSideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
    const factor = 2 ** clamp((pixels * event.deltaY) / (event.ctrlKey ? 100 : 250), -1, 1);
    // The figure may be a step behind the view.
    const position = view.start + (clamp(x, left, right) - left) * (widthOf(view) / (right - left));
    const next = isSideways
      ? panned(view, (pixels * event.deltaX) / (right - left))
      : zoomed(view, factor, view.contig < 0 ? at(x) : { contig: view.contig, position });
    if (next.contig !== view.contig || next.start !== view.start || next.end !== view.end) {
      event.preventDefault();
      this.browser.adjust(next);
    }
  }

  /**
   * Move the keyboard's cursor by windows and by tracks, and read the highest value there.
   * @param {number} across
   * @param {number} down
   */
  step(across, down) {
    const { drawing, view } = this.browser;
    if (!drawing || drawing.tracks.length === 0) {
      return;
    }
    const { left, right } = drawing.axis;
    const { cursor } = this;
    const stride = clamp((windowWidth / widthOf(view)) * (right - left), 2, 40);
    const isNew = Number.isNaN(cursor.x);
    const start = view.region ? drawing.axis.x(view.contig, view.region.peak) : (left + right) / 2;
    cursor.x = clamp(isNew ? start : cursor.x + across * stride, left, right);
    cursor.track = clamp(cursor.track + (isNew ? 0 : down), 0, drawing.tracks.length - 1);
    const { top, label } = drawing.tracks[cursor.track];
    const point = { x: cursor.x, y: top + 1 };
    this.show(this.read(point) ?? { ...point, lines: [`${label}: nothing here`] });
  }

  /** The figure has changed under the cursor. */
  reset() {
    this.cursor.x = Number.NaN;
    this.show(null);
  }

  /** @param {KeyboardEvent} event */
  key(event) {
    const { browser } = this;
    const { view } = browser;
    /** @param {1 | -1} step */
    const toRegion = (step) => {
      const region = neighbourOf(view, step);
      return region && browser.go(regionView(view, region));
    };
    /** @param {number} step */
    const toContig = (step) =>
      browser.go(moved(view, clamp(view.contig + step, 0, scan.contigs.length - 1)));
    /** @type {Record<string, () => unknown>} */
    const actions = {
      ArrowLeft: () => browser.adjust(panned(view, -0.2)),
      ArrowRight: () => browser.adjust(panned(view, 0.2)),
      "+": () => browser.zoom(0.5),
      "=": () => browser.zoom(0.5),
      "-": () => browser.zoom(2),
      0: () => browser.go(wholeView(view)),
      "[": () => toContig(-1),
      "]": () => toContig(1),
      n: () => toRegion(1),
      p: () => toRegion(-1),
      ",": () => this.step(-1, 0),
      ".": () => this.step(1, 0),
      ArrowUp: () => this.step(0, -1),
      ArrowDown: () => this.step(0, 1),
      Enter: () => this.follow(),
      Escape: () => this.reset(),
    };
    if (Object.hasOwn(actions, event.key) && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      actions[event.key]();
    }
  }
}
