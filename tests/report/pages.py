"""What the checks of the report share: making pages, opening them, and reading what they show."""

import csv
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from browser import Browser, find_chromium

SOURCE = Path(os.environ["SPOOR_SOURCE"])
SHOWN_RANKS = "#ranking tbody td:first-child"

# Pairs of labels in one figure that overlap, and labels that leave their figure.
MISPLACED_LABELS = """
[...document.querySelectorAll('svg[role=img]')].filter(e => e.checkVisibility()).flatMap(svg => {
    const frame = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll('text')].map(e => [e, e.getBoundingClientRect()]);
    const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
    return texts.filter(([, a], i) => a.left < frame.left - 1 || a.right > frame.right + 1
        || a.top < frame.top - 1 || a.bottom > frame.bottom + 1
        || texts.slice(0, i).some(([, b]) => overlap(a, b)))
        .map(([e]) => `${svg.ariaLabel}: ${e.textContent}`);
})"""


def spoor(*words):
    subprocess.run([os.environ["SPOOR"], *words, "-q"], check=True)


def plot(directory, output, *options):
    spoor("plot", directory, "-o", output, *options)
    return output


def read_table(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def assert_sound(browser):
    """What must hold of every page, in every state."""
    assert browser.heard("Runtime.exceptionThrown") == []
    assert browser.heard("Log.entryAdded") == []
    assert browser.run("document.documentElement.scrollWidth <= innerWidth")
    assert (misplaced := browser.run(MISPLACED_LABELS)) == [], misplaced
    assert browser.each("#stage svg[role=img]", "/NaN|undefined|Infinity/.test(e.outerHTML)") == [
        False
    ]


def open_report(browser, directory, width=1200, page=None):
    page = plot(directory, page or directory / "report.html")
    browser.open(page, width)
    browser.each("details:not(.chooser)", "e.open = true")
    assert_sound(browser)
    requests = [event["request"]["url"] for event in browser.heard("Network.requestWillBeSent")]
    assert [url for url in requests if not url.startswith("data:")] == [page.as_uri()]
    ids = browser.each("[id]", "e.id")
    assert len(ids) == len(set(ids))
    links = browser.each("a", "e.getAttribute('href') ?? e.getAttribute('xlink:href')")
    assert {link for link in links if not link.startswith("#rank=")} <= {f"#{i}" for i in ids}
    return page


def go_to(browser, text):
    browser.type("#find", text)
    browser.press("Enter")


def in_view(browser):
    """The contig, start and end that the browser says it shows; None for the whole genome."""
    contig, _, stretch = browser.each("#where b")[0].rpartition(":")
    return (contig, *map(int, stretch.replace(",", "").split("-"))) if contig else None


def tracks(browser):
    return browser.each("[data-track]", "e.dataset.track")


def tip(browser):
    return browser.each(".tip:not([hidden]) div")


def card(browser, parent="#card"):
    return dict(zip(browser.each(f"{parent} dt"), browser.each(f"{parent} dd"), strict=True))


def saved(browser, selector):
    """The name and bytes of the file that a click on that button saves."""
    browser.run("""window.saved = null;
        URL.createObjectURL = blob => { window.blob = blob; return '#'; };
        HTMLAnchorElement.prototype.click = function () { saved = this.download; }""")
    browser.click(selector)
    browser.until("saved")
    content = browser.run("blob.bytes().then(bytes => String.fromCharCode(...bytes.slice(0, 1e5)))")
    return browser.run("saved"), content.encode("latin-1")


def run_checks(checks):
    """Each is given the browser and a directory that is yet to be made."""
    program = find_chromium()
    if program is None:
        print("skipped: no chromium on PATH", file=sys.stderr)
        sys.exit(77)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        with Browser(program, scratch / "profile") as browser:
            for check in checks:
                if len(sys.argv) == 1 or check.__name__ in sys.argv:
                    check(browser, scratch / check.__name__)
