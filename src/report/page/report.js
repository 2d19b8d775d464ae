// Conveniences only: the page is whole without them.
"use strict";

function make(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function offerDownload(figure) {
  const button = make("button", { textContent: "Save SVG" });
  button.addEventListener("click", () => {
    const svg = new XMLSerializer().serializeToString(figure.querySelector("svg"));
    const href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
    make("a", { href, download: `${figure.dataset.name}.svg` }).click();
  });
  figure.querySelector("figcaption").append(button);
}

// Numbers by value, with the missing ones last; text as people sort it, chr2 before chr10.
function compareCells(first, second, direction) {
  if (!("value" in first.dataset)) {
    return direction * first.textContent.localeCompare(second.textContent, "en", { numeric: true });
  }
  const [a, b] = [Number(first.dataset.value), Number(second.dataset.value)];
  return Number.isNaN(a) - Number.isNaN(b) || direction * (a - b) || 0;
}

function offerSearchAndSort(table) {
  const shownAtFirst = 10;
  const ranked = [...table.tBodies[0].rows];
  const headings = [...table.tHead.rows[0].cells];
  const search = make("input", { type: "search", placeholder: "Find a gene, contig or type" });
  const more = make("button", { textContent: `Show all ${ranked.length} regions` });
  let showsAll = ranked.length <= shownAtFirst;

  function refresh() {
    const wanted = search.value.trim().toLowerCase();
    [...table.tBodies[0].rows].forEach((row, index) => {
      const matches = [...row.cells].some((cell) => cell.textContent.toLowerCase().includes(wanted));
      row.hidden = wanted ? !matches : !showsAll && index >= shownAtFirst;
    });
    more.hidden = showsAll || wanted !== "";
  }

  function sortBy(column) {
    const direction = headings[column].getAttribute("aria-sort") === "ascending" ? -1 : 1;
    headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    headings[column].setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    const order = (a, b) => compareCells(a.cells[column], b.cells[column], direction);
    table.tBodies[0].append(...[...ranked].sort(order));
    refresh();
  }

  headings.forEach((heading, column) => {
    const onclick = () => sortBy(column);
    heading.replaceChildren(make("button", { textContent: heading.textContent, onclick }));
  });
  search.setAttribute("aria-label", search.placeholder);
  search.addEventListener("input", refresh);
  more.addEventListener("click", () => {
    showsAll = true;
    refresh();
  });
  if (!showsAll) {
    const tools = make("div", { className: "tools" });
    tools.append(search, more);
    table.parentElement.before(tools);
  }
  refresh();
}

document.querySelectorAll("figure").forEach(offerDownload);
document.querySelectorAll("#ranking").forEach(offerSearchAndSort);
