// The box that finds a gene, a position or a contig.
import { make } from "./dom.js";
import { explainAbsence, findPlaces } from "./search.js";

/**
 * @param {Element} parent
 * @param {import("./browser.js").Browser} browser
 */
export function offerFinder(parent, browser) {
  const input = make("input", {
    id: "find",
    type: "search",
    placeholder: "Gene or position",
    "aria-label": "Go to a gene, a position or a contig",
    role: "combobox",
    "aria-controls": "places",
    "aria-expanded": "false",
    "aria-autocomplete": "list",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });
  const list = make("ul", { id: "places", role: "listbox", "aria-label": "Places" });
  const message = make("p", { role: "status" });
  const popup = make("div", { hidden: "" }, list, message);
  /** @type {Place[]} */
  let places = [];
  let active = 0;

  /** @param {boolean} isOpen */
  function open(isOpen) {
    popup.hidden = !isOpen;
    input.ariaExpanded = `${isOpen}`;
  }

  /** @param {number} index */
  function activate(index) {
    active = (index + places.length) % Math.max(places.length, 1);
    [...list.children].forEach((option, place) => {
      option.ariaSelected = `${place === active}`;
    });
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
  }

  /** @param {Place | undefined} place */
  function choose(place) {
    if (place) {
      browser.go(place.view);
      browser.reveal();
    }
  }

  function suggest() {
    places = findPlaces(input.value, browser.view);
    list.replaceChildren(
      ...places.map((place, index) => {
        const detail = make("span", { class: "quiet" }, place.detail);
        const option = make(
          "li",
          { id: `place-${index}`, role: "option" },
          make("b", {}, place.label),
          " ",
          detail,
        );
        option.addEventListener("click", () => choose(place));
        return option;
      }),
    );
    message.textContent = places.length > 0 ? "" : explainAbsence(input.value);
    activate(0);
    open(input.value.trim() !== "");
  }

  input.addEventListener("input", suggest);
  input.addEventListener("focus", () => {
    input.select();
    suggest();
  });
  input.addEventListener("blur", () => open(false));
  popup.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      activate(active + (event.key === "ArrowDown" ? 1 : -1));
    } else if (event.key === "Enter") {
      choose(places[active]);
    }
  });
  addEventListener("keydown", (event) => {
    if (event.key === "/" && !(event.target instanceof HTMLInputElement)) {
      event.preventDefault();
      input.focus();
    }
  });
  parent.append(make("div", { class: "finder", role: "search" }, input, popup));
}
