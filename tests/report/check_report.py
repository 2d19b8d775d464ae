"""Opens the report in a real browser, and uses it as a reader would."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from browser import Browser, find_chromium
from example_scan import write_scan

SHOWN_RANKS = "#ranking tbody tr:not([hidden]) td:first-child"

# Pairs of labels in one figure that overlap, and labels that leave their figure.
MISPLACED_LABELS = """
[...document.querySelectorAll('figure svg')].flatMap(svg => {
    const frame = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll('text')].map(e => [e, e.getBoundingClientRect()]);
    const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
    return texts.filter(([, a], i) => a.left < frame.left - 1 || a.right > frame.right + 1
        || a.top < frame.top - 1 || a.bottom > frame.bottom + 1
        || texts.slice(0, i).some(([, b]) => overlap(a, b))).map(([e]) => e.textContent);
})"""


def plot(directory, name, *options):
    output = directory / name
    subprocess.run([os.environ["SPOOR"], "plot", directory, "-o", output, *options], check=True)
    return output


def open_report(browser, directory, width=1200):
    """Checks what must hold for every page."""
    page = plot(directory, "report.html")
    browser.open(page, width)
    browser.each("details", "e.open = true")
    assert browser.heard("Runtime.exceptionThrown") == []
    assert browser.heard("Log.entryAdded") == []
    requests = [event["request"]["url"] for event in browser.heard("Network.requestWillBeSent")]
    assert [url for url in requests if not url.startswith("data:")] == [page.as_uri()]
    ids = browser.each("[id]", "e.id")
    assert len(ids) == len(set(ids))
    links = browser.each("a", "e.getAttribute('href') ?? e.getAttribute('xlink:href')")
    assert set(links) <= {f"#{name}" for name in ids}
    assert browser.run("document.documentElement.scrollWidth") <= width
    assert browser.run(MISPLACED_LABELS) == []
    return page


def check_the_answer_leads(browser):
    assert browser.each(".verdict h2") == ["5 significant regions"]
    assert browser.each(".verdict", "e.getBoundingClientRect().bottom")[0] < 400
    assert browser.each("nav a") == ["Answer", "Genome", "Regions", "Calibration", "Run"]
    assert browser.each("article .call") == ["Significant"] * 5 + ["Not significant"] * 5
    assert "GENE1C" in browser.each("#region-1 svg text")
    assert "0.02 (0.011 to 0.034)" in browser.each("#region-1 dd")
    assert browser.each("[data-name^=tree]", "e.dataset.name") == ["tree-1", "tree-2"]
    assert "1 had a significant region" in browser.each("[data-name=control] figcaption")[0]
    assert browser.each("#command") == ["spoor scan 'my data.vcf.gz' -o results"]
    decode = """(async () => { const image = new Image(); image.src = e.href.baseVal;
        await image.decode(); return [image.width, image.height]; })()"""
    sizes = f"Promise.all([...document.querySelectorAll('svg image')].map(e => {decode}))"
    assert browser.run(sizes) == [[240, 120]] * 10


def check_the_controls(browser):
    def search(text):
        browser.each(".tools input", f"(e.value = {text!r}, e.dispatchEvent(new Event('input')))")
        return browser.each(SHOWN_RANKS)

    assert len(browser.each(SHOWN_RANKS)) == 10
    assert search("gene13e") == ["13"]
    assert len(search("")) == 10
    browser.each(".tools button", "e.click()")
    browser.each("#ranking th:nth-child(5) button", "e.click()")
    assert browser.each(SHOWN_RANKS) == [str(rank) for rank in range(14, 0, -1)]

    browser.each("#figure-1 a", "e.textContent == '2' && e.dispatchEvent(new MouseEvent('click'))")
    assert browser.run("location.hash") == "#region-2"

    browser.run("URL.createObjectURL = blob => { window.saved = blob; return '#'; }")
    browser.run("HTMLAnchorElement.prototype.click = function () { window.as = this.download; }")
    browser.each("[data-name=region-1] button", "e.click()")
    assert browser.run("window.as") == "region-1.svg"
    assert "GENE1C" in ElementTree.fromstring(browser.run("saved.text()")).itertext()


def check_plot_draws_the_pages_figures(browser, directory):
    for name in browser.each("figure", "e.dataset.name"):
        figure, _, rank = name.partition("-")
        if rank in ("", "2"):
            points = browser.each(f"[data-name={name}] svg", "parseFloat(e.getAttribute('width'))")
            options = [
                "--figure",
                figure,
                *["--rank", rank] * bool(rank),
                "--width",
                f"{points[0] / 72 * 25.4}",
            ]
            svg = ElementTree.parse(plot(directory, "figure.svg", *options))
            texts = [element.text for element in svg.iterfind(".//{*}text")]
            assert texts == browser.each(f"[data-name={name}] text"), name
    assert plot(directory, "region.png", "--rank", "1").read_bytes().startswith(b"\x89PNG")
    assert plot(directory, "qq.pdf", "--figure", "qq").read_bytes().startswith(b"%PDF")


def check_no_verdict(browser, directory):
    write_scan(directory, {"2L": 100_000}, regions=1, calibrated=False)
    open_report(browser, directory, width=390)
    assert "There is too little neutral background" in browser.each(".verdict")[0]
    assert browser.each("#ranking th") == ["Rank", "Region", "Width", "Type", "Score", "Genes"]
    assert "Calibration" not in browser.each("nav a")
    assert "Position on contig 2L (kb)" in browser.each("#genome text")


def check_names_stay_text(browser, directory):
    contig, population, gene = "</svg><u>1&amp;", "\"'><u>é</script>", "<u>%s%n"
    write_scan(directory, {contig: 900_000, "2": 500_000}, 2, [population, "B"], gene=gene)
    open_report(browser, directory)
    assert browser.each("u") == []
    assert browser.each("#region-1 .locus")[0].startswith(contig)
    assert {contig, population, gene + "1A"} <= set(browser.each("svg text"))


def check_many_contigs(browser, directory):
    write_scan(directory, {f"scaffold_{n}": 100_000 for n in range(2000)}, regions=600)
    page = open_report(browser, directory)
    assert page.stat().st_size < 2_000_000
    assert "Position along 2,000 contigs, end to end (Mb)" in browser.each("#genome text")


def check_a_real_scan(browser, directory):
    data = Path(os.environ["SPOOR_SOURCE"], "tests", "data", "partial.vcf.gz")
    subprocess.run([os.environ["SPOOR"], "scan", data, "-q", "-o", directory], check=True)
    written = (directory / "report.html").read_text()
    header, best = (directory / "regions.tsv").read_text().splitlines()[:2]
    region = dict(zip(header.split("\t"), best.split("\t"), strict=True))
    assert open_report(browser, directory).read_text().count("<figure") == written.count("<figure")
    locus = "{chrom}:{start}-{end}".format(**region)
    assert browser.each("#region-1 .locus")[0].replace(",", "") == locus
    assert len(browser.each("#region-1 image")) == 1


def main():
    program = find_chromium()
    if program is None:
        print("skipped: no chromium on PATH", file=sys.stderr)
        sys.exit(77)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        with Browser(program, scratch / "profile") as browser:
            usual = write_scan(scratch / "usual", {f"chr{n}": 3_000_000 for n in (1, 2, 3)})
            open_report(browser, usual)
            check_the_answer_leads(browser)
            check_plot_draws_the_pages_figures(browser, usual)
            check_the_controls(browser)
            check_no_verdict(browser, scratch / "locus")
            check_names_stay_text(browser, scratch / "names")
            check_many_contigs(browser, scratch / "scaffolds")
            check_a_real_scan(browser, scratch / "real")


if __name__ == "__main__":
    main()
