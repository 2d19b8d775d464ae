"""Explores a report in a real browser, with the pointer and the keyboard, as its reader would."""

from xml.etree import ElementTree

from example_scan import write_scan
from pages import (
    SHOWN_RANKS,
    assert_sound,
    card,
    go_to,
    in_view,
    plot,
    read_table,
    run_checks,
    saved,
    tip,
    tracks,
)

CONTIGS = {f"chr{n}": 2_000_000 for n in range(1, 13)}
SCORES = ["score_sweep", "score_partial_sweep", "score_balancing"]


def locus(row):
    return f"{row['chrom']}:{int(row['start']):,}-{int(row['end']):,}"


def width(browser):
    _, start, end = in_view(browser)
    return end - start + 1


def searching_finds_any_place(browser, directory):
    for typed in ["chr2:1,500,000", " 2:1.5Mb ", "CHR2 1500000", "chr2:1500k"]:
        go_to(browser, "chr1")
        go_to(browser, typed)
        assert in_view(browser) == ("chr2", 1_300_000, 1_700_000), typed
    assert tracks(browser) == [*SCORES, "genes", "pi", "tajima_d", "h12", "clr", "ihs"]
    for typed in ["chr3:1,000,000-1,250,000", "3:1-1.25Mb", "chr3\t1000000\t1250000"]:
        go_to(browser, "chr1")
        go_to(browser, typed)
        assert in_view(browser) == ("chr3", 1_000_000, 1_250_000), typed

    region = read_table(directory / "regions.tsv")[16]
    go_to(browser, f"{int(region['peak']):,}")
    assert browser.each("#card .locus") == [locus(region)]

    gene = next(
        row for row in read_table(directory / "details" / "genes.tsv") if row["name"] == "OTHER19"
    )
    browser.type("#find", "other19")
    assert browser.each("#places b")[:2] == ["OTHER19", "OTHER190"]
    assert browser.each("#places .quiet")[0] == f"{locus(gene)}, in no region"
    browser.press("Enter")
    contig, start, end = in_view(browser)
    assert contig == gene["chrom"] and start < int(gene["start"]) < int(gene["end"]) < end
    assert "OTHER19" in browser.each("[data-track=genes] text")
    assert_sound(browser)

    scrolled = browser.run("scrollY")
    browser.type("#find", "chr1")
    assert browser.run("scrollY") == scrolled > 0
    assert browser.each("#places b") == ["chr1", "chr10", "chr11", "chr12"]
    for typed, message in [("LCT", "No gene, contig or position"), ("chr1:9Mb", "1 to 2,000,000")]:
        go_to(browser, typed)
        assert message in browser.each(".finder p")[0]
    assert in_view(browser) == (contig, start, end)


def pointing_tells_position_and_value(browser, directory):
    go_to(browser, "chr4:1,000,001-1,050,000")
    windows = [row for row in read_table(directory / "windows.tsv") if row["chrom"] == "chr4"]
    for column, label, error in [("score_sweep", "Sweep score", 0.005), ("pi", "Diversity", 5e-6)]:
        _, y = browser.middle(f"[data-track={column}] .values")
        left, _, right, _ = browser.box(".ruler path", scroll=False)
        for step, window in enumerate(windows[100:105]):
            browser.mouse("mouseMoved", (left + (right - left) * (step + 0.5) / 5, y))
            name, value = tip(browser)[1].split(": ")
            assert (tip(browser)[0], name) == (locus(window), label)
            assert abs(float(value) - float(window[column])) <= error * 1.001

    browser.press("0")
    best = read_table(directory / "regions.tsv")[0]
    peak = browser.middle("[data-track=score_sweep] circle")
    browser.mouse("mouseMoved", peak)
    assert tip(browser)[:2] == [locus(best), "Sweep score: 12.00"]
    assert tip(browser)[2].startswith("Region 1: sweep, q = ")
    browser.click(peak)
    assert browser.each("#card .locus") == [locus(best)]


def the_pointer_zooms_and_pans(browser, _):
    browser.click("[aria-label^='Show all that']")
    browser.click(".contigs text:nth-of-type(5)")
    assert in_view(browser) == ("chr5", 1, 2_000_000)
    _, y = browser.middle("[data-track=score_sweep] .values")
    left, ruler, right, _ = browser.box(".ruler path", scroll=False)
    quarter = (right - left) / 4
    browser.mouse("mouseWheel", (left + quarter, y), deltaX=0, deltaY=-250)
    browser.until("document.querySelector('#where .quiet').textContent == '1 Mb'")
    assert abs(in_view(browser)[1] - 250_000) < 3000
    browser.drag((left + 2 * quarter, y), (left + quarter, y))
    assert abs(in_view(browser)[1] - 500_000) < 5000 and width(browser) == 1_000_000
    browser.drag((left + quarter, ruler - 6), (left + 2 * quarter, ruler - 6))
    assert abs(in_view(browser)[1] - 750_000) < 8000 and abs(width(browser) - 250_000) < 3000
    assert {"800,000", "900,000"} <= set(browser.each(".ruler text"))
    browser.run("history.back()")
    browser.until("document.querySelector('#where .quiet').textContent == '1 Mb'")
    for _ in range(20):
        browser.press("+")
    assert width(browser) == 100
    assert_sound(browser)


def every_region_opens(browser, directory):
    region = read_table(directory / "regions.tsv")[12]
    browser.click("#answer > .tools > button")
    browser.click("#ranking [data-rank='13']")
    assert browser.each("#card .locus") == [locus(region)]
    assert card(browser)["Evidence"].split() == ["CLR", "251", "H12", "0.62"]
    assert "GENE13C" in browser.each("[data-track=genes] text")
    assert 0 < browser.box("#stage", scroll=False)[1] < 300


def probabilities_lie_over_the_genes(browser, directory):
    best = int(read_table(directory / "regions.tsv")[0]["best_snp"])
    go_to(browser, "#1")
    assert tracks(browser)[:3] == ["score_sweep", "variants", "genes"]
    browser.click("#card a[href^='#at=']")
    assert in_view(browser) == ("chr1", best - 7000, best + 9000)
    browser.mouse("mouseMoved", browser.middle("[data-track=variants] circle:nth-of-type(2)"))
    assert tip(browser)[:2] == [f"chr1:{best:,}", "Probability 0.55, in the credible set"]


def the_browser_draws_what_plot_does(browser, directory):
    for rank in "123":
        go_to(browser, f"rank {rank}")
        svg = ElementTree.parse(plot(directory, directory / "plot.svg", "--rank", rank))
        texts = list(svg.iterfind(".//{*}text"))
        upright = [text.text for text in texts if "rotate" in text.get("transform", "")]
        assert upright[1:] == browser.each("[data-track] text[font-weight]")[1:]
        genes = {text.text for text in texts if text.get("font-style")}
        assert genes == set(browser.each("[data-track=genes] text[font-style]"))


def a_view_has_a_link_and_can_be_saved(browser, directory):
    go_to(browser, "GENE1C")
    browser.press("ArrowRight", "-")
    browser.click(".chooser summary")
    browser.click(".chooser label:nth-of-type(3) input")
    browser.press("Escape")
    browser.until("location.hash.includes('tracks=')")
    assert "score_balancing" in tracks(browser)
    before = browser.each("#stage svg[role=img], #card", "e.outerHTML")
    browser.open(directory / "report.html", link=browser.run("location.hash"))
    assert browser.each("#stage svg[role=img], #card", "e.outerHTML") == before

    name, svg = saved(browser, "[aria-label='Save this view as SVG']")
    assert name == "{}_{}-{}.svg".format(*in_view(browser))
    assert {"GENE1C", "Balancing", "CLR"} <= set(ElementTree.fromstring(svg).itertext())
    assert saved(browser, "[aria-label='Save this view as PNG']")[1].startswith(b"\x89PNG")
    browser.open(directory / "report.html", link="#at=nowhere:5-9&rank=900")
    assert in_view(browser) is None


def the_keyboard_does_it_all(browser, _):
    browser.press("/")
    browser.press("c", "h", "r", "1", "ArrowDown", "Enter")
    assert in_view(browser) == ("chr10", 1, 2_000_000)
    browser.press("[", "+", "ArrowRight")
    assert in_view(browser) == ("chr9", 700_001, 1_700_000)
    browser.press("n", "n", "p", "n")
    assert browser.each("#card .badge") == ["2"]
    browser.press("ArrowDown", "ArrowDown", "ArrowDown")
    first = tip(browser)
    browser.press(".", ".")
    assert tip(browser)[1].startswith("H12: ") and tip(browser)[0] != first[0]
    browser.press("ArrowUp", "Enter")
    assert "gene=" in browser.run("location.hash")
    browser.each("#filter", "e.focus()")
    browser.press(*["Tab"] * 4, "Enter", "Enter")
    assert browser.each(SHOWN_RANKS)[0] == "30"
    browser.press("Enter")


def the_table_sorts_and_filters(browser, directory):
    regions = read_table(directory / "regions.tsv")
    browser.click("#answer > .tools > button")
    browser.click("#ranking .region button")
    regions.sort(key=lambda row: (list(CONTIGS).index(row["chrom"]), int(row["start"])))
    assert browser.each(SHOWN_RANKS) == [row["rank"] for row in regions]

    def ranks_for(text):
        browser.type("#filter", text)
        return browser.each(SHOWN_RANKS)

    assert ranks_for("chr1") == [row["rank"] for row in regions if row["chrom"] == "chr1"]
    assert ranks_for("gene2e") == ["2"]
    assert browser.each("#ranking td.genes") == ["GENE2E, GENE2A, GENE2B +2"]
    assert len(ranks_for("gene2")) == 11
    assert regions[7]["rank"] in ranks_for("{chrom}:{peak}".format(**regions[7]))
    assert ranks_for("OTHER19") == []
    assert browser.each("#listed") == ["No region matches. Show OTHER19 in the browser"]
    browser.click("#listed a")
    assert "OTHER19" in browser.each("[data-track=genes] text")


def the_table_can_be_taken_away(browser, directory):
    regions = read_table(directory / "regions.tsv")
    browser.type("#filter", "gene1e")
    name, content = saved(browser, "[aria-label$=TSV]")
    (directory / name).with_name("saved.tsv").write_bytes(content)
    for original, copy in zip(regions, read_table(directory / "saved.tsv"), strict=True):
        assert {name: copy[name] for name in original} == original
    bed = saved(browser, "[aria-label$=BED]")[1].decode().splitlines()
    lines = ["{chrom}\t{0}\t{end}\t{rank}_{type}".format(int(r["start"]) - 1, **r) for r in regions]
    assert sorted(bed) == sorted(lines)

    assert browser.each("#ranking td.p") == ["1e-12"]
    copied = browser.run("""(() => {
        getSelection().selectAllChildren(document.querySelector('#ranking tbody'));
        const clipboardData = new DataTransfer();
        document.dispatchEvent(new ClipboardEvent('copy', {clipboardData}));
        return clipboardData.getData('text/plain');
    })()""")
    assert copied.splitlines() == content.decode().splitlines()[:2]


def exploring(browser, directory):
    write_scan(directory, CONTIGS, regions=30, other_genes=600)
    browser.open(plot(directory, directory / "report.html"))
    assert in_view(browser) is None and tracks(browser) == SCORES
    for step in [
        searching_finds_any_place,
        pointing_tells_position_and_value,
        the_pointer_zooms_and_pans,
        every_region_opens,
        probabilities_lie_over_the_genes,
        the_browser_draws_what_plot_does,
        a_view_has_a_link_and_can_be_saved,
        the_keyboard_does_it_all,
        the_table_sorts_and_filters,
        the_table_can_be_taken_away,
    ]:
        step(browser, directory)
        assert_sound(browser)


if __name__ == "__main__":
    run_checks([exploring])
