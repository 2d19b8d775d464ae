// Making elements, and handing things to the reader.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

/**
 * @param {string} label
 * @param {() => unknown} action
 * @param {string} [name] For a screen reader, where the label says too little.
 */
export function button(label, action, name) {
  const element = make("button", name ? { "aria-label": name, title: name } : {}, label);
  element.addEventListener("click", action);
  return element;
}

/**
 * @param {string} label
 * @param {() => string} content
 */
export function copyButton(label, content) {
  const element = button(label, async () => {
    try {
      await navigator.clipboard.writeText(content());
      element.textContent = "Copied";
      setTimeout(() => element.replaceChildren(label), 1500);
    } catch {
      prompt("The browser will not copy this for you:", content());
    }
  });
  return element;
}

/**
 * @param {string} name
 * @param {Blob} content
 */
export function download(name, content) {
  const href = URL.createObjectURL(content);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {string} name Without its extension.
 * @param {string} markup
 */
export function saveSvg(name, markup) {
  download(`${name}.svg`, new Blob([markup], { type: "image/svg+xml" }));
}

/**
 * @param {string} name Without its extension.
 * @param {string} markup
 */
export async function savePng(name, markup) {
  const scale = 3;
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(markup)}`;
  await image.decode();
  const canvas = new OffscreenCanvas(scale * image.width, scale * image.height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  download(`${name}.png`, await canvas.convertToBlob());
}

/**
 * Links to regions lead to the browser, where every region has a view.
 * @param {ParentNode} parent
 */
export function linkRegions(parent) {
  for (const link of parent.querySelectorAll("a[data-rank]")) {
    link.setAttribute("href", `#rank=${link.getAttribute("data-rank")}`);
  }
}
