"""Reads the reports of many kinds of scan in a real browser: on a desk, on a phone and on paper."""

import base64
import gzip
import re
import sys
from xml.etree import ElementTree

from example_scan import write_scan
from pages import (
    SHOWN_RANKS,
    SOURCE,
    assert_sound,
    card,
    go_to,
    in_view,
    open_report,
    plot,
    read_table,
    run_checks,
    saved,
    spoor,
    tip,
    tracks,
)

CONTIGS = {f"chr{n}": 3_000_000 for n in (1, 2, 3)}
DATA = SOURCE / "tests" / "data"

# The height in pixels of the smallest type that shows.
SMALLEST_TYPE = """Math.min(...[...document.querySelectorAll('svg text')]
    .filter(e => e.checkVisibility())
    .map(e => parseFloat(getComputedStyle(e).fontSize)
        * Math.hypot(e.getScreenCTM().a, e.getScreenCTM().b)))"""


def the_answer_leads(browser):
    assert browser.each(".verdict h2") == ["5 significant regions"]
    assert browser.box(".verdict", scroll=False)[3] < 450
    sections = ["answer", "genome", "regions", "calibration", "others", "methods", "terms", "run"]
    assert browser.each("section", "e.id") == sections
    assert browser.each("#regions .call") == ["Significant"] * 5
    assert browser.each("#others .call") == ["Not significant"] * 5
    assert "GENE1C" in browser.each("#region-1 svg text")
    assert browser.each("[data-name^=tree]", "e.dataset.name") == ["tree-1", "tree-2"]
    assert "1 had a significant region" in browser.each("[data-name=control] figcaption")[0]
    assert browser.each("#command") == ["spoor scan 'my data.vcf.gz' -o results"]
    decode = """(async () => { const image = new Image(); image.src = e.href.baseVal;
        await image.decode(); return [image.width, image.height]; })()"""
    sizes = f"Promise.all([...document.querySelectorAll('.wide image')].map(e => {decode}))"
    assert browser.run(sizes) == [[240, 120]] * 10


def a_card_tells_which_snp_how_strong_and_when(browser, directory):
    first, second = (int(row["peak"]) for row in read_table(directory / "regions.tsv")[:2])
    facts = card(browser, "#region-1")
    assert "Peak" not in facts
    assert facts["Best SNP"] == f"{first:,} in GENE1C; probability 0.55; frequency 0.7"
    assert facts["Position"].startswith(f"{first - 3000:,} to {first + 5000:,}")
    assert facts["Credible set"].startswith("3 SNPs") and "12%" in facts["Credible set"]
    assert facts["s"] == "0.02 (0.011 to 0.034)"
    assert facts["Age"] == "850 (420 to 1,900) generations"
    assert {f"{first:,}", "GENE1C"} <= set(browser.each("[data-name=variants-1] text"))
    assert card(browser, "#region-2")["s"] == f"0.01 (0.004 to 0.03) at {second + 77:,}"


def it_says_how_far_to_trust_it(browser):
    points = card(browser, ".verdict")
    assert "and haplotype homozygosity, but not in LD." in points["Fit"]
    assert "from s = 0.005; weaker ones would mostly be missed" in points["Power"]
    assert "For balancing selection the power is 0" in points["Power"]
    terms = card(browser, "#terms")
    assert {"Score", "q", "Sweep", "Tajima's D", "CLR", "Flag: low recombination"} <= set(terms)
    assert terms["Flag: low recombination"] in card(browser, "#region-2")["Flag"]
    [paragraph] = browser.each("#paragraph")
    assert "9 Mb on 3 contigs" in paragraph and "120 haplotypes" in paragraph
    assert "5% (Benjamini and Hochberg), 5 regions were significant." in paragraph


def plot_draws_the_pages_figures(browser, directory):
    for name in browser.each("figure", "e.dataset.name"):
        figure, _, rank = name.partition("-")
        if rank in ("", "1"):
            art = f"[data-name={name}] .art:not(.narrow)"
            [points] = browser.each(f"{art} svg", "parseFloat(e.getAttribute('width'))")
            options = ["--figure", figure, *["--rank", rank] * bool(rank)]
            options += ["--width", f"{points / 72 * 25.4}"]
            svg = ElementTree.parse(plot(directory, directory / "figure.svg", *options))
            texts = [element.text for element in svg.iterfind(".//{*}text")]
            assert texts == browser.each(f"{art} text"), name
    png = plot(directory, directory / "region.png", "--rank", "1")
    assert png.read_bytes().startswith(b"\x89PNG")
    assert plot(directory, directory / "qq.pdf", "--figure", "qq").read_bytes().startswith(b"%PDF")
    name, svg = saved(browser, "[data-name=region-1] button")
    assert name == "region-1.svg" and "GENE1C" in ElementTree.fromstring(svg).itertext()


def everything_has_a_name(browser):
    nodes = browser.call("Accessibility.getFullAXTree")["nodes"]
    roles = {"button", "link", "image", "combobox", "searchbox", "application", "table"}
    named = [node for node in nodes if node.get("role", {}).get("value") in roles]
    assert len(named) > 80
    for node in named:
        assert re.search(r"\w", node["name"]["value"]), node


def it_prints_as_a_short_paper(browser):
    browser.type("#filter", "chr2")
    browser.click("#ranking .score button")
    pdf = base64.b64decode(browser.call("Page.printToPDF")["data"])
    assert len(re.findall(rb"/Type /Page\b", pdf)) <= 8
    on_screen = browser.each(SHOWN_RANKS)
    assert on_screen == ["12", "9", "6", "3"]
    browser.call("Emulation.setEmulatedMedia", media="print")
    browser.until("document.querySelector('#ranking tbody').rows.length == 10")
    assert browser.each(SHOWN_RANKS) == [str(rank) for rank in range(1, 11)]
    assert browser.each("article", "e.checkVisibility()") == [True] * 3 + [False] * 7
    shown = "#omitted, #genome figure, #paragraph, #browser, #filter"
    assert browser.each(shown, "e.checkVisibility()") == [True, False, True, False, True]
    [note] = browser.each("#omitted")
    assert "the best 10 of 14 regions" in note and "the tracks of 3" in note
    browser.call("Emulation.setEmulatedMedia", media="")


def a_usual_scan(browser, directory):
    open_report(browser, write_scan(directory, CONTIGS))
    the_answer_leads(browser)
    a_card_tells_which_snp_how_strong_and_when(browser, directory)
    it_says_how_far_to_trust_it(browser)
    everything_has_a_name(browser)
    plot_draws_the_pages_figures(browser, directory)
    it_prints_as_a_short_paper(browser)


def without_scripts(browser, directory):
    browser.open(plot(write_scan(directory, CONTIGS), directory / "page.html"), scripts=False)
    assert browser.each("button, input") == []
    shown = ".verdict, #genome figure, #ranking tbody tr"
    assert browser.each(shown, "e.checkVisibility()") == [True] * 16
    assert browser.each("#ranking a", "e.hash")[:2] == ["#region-1", "#region-2"]


def five_populations_with_long_names_on_a_phone(browser, directory):
    names = [f"Heliconius_melpomene_{race}_from_the_eastern_Andes" for race in "ABCDE"]
    contigs = {f"scaffold_{n}_arrow_pilon_polished_haplotig_purged": 900_000 for n in (1, 2)}
    write_scan(directory, contigs, 5, names, gene="a_gene_model_of_no_known_function_")
    open_report(browser, directory, width=390)
    assert browser.run(SMALLEST_TYPE) >= 9
    assert browser.each("#ranking td.q", "e.getBoundingClientRect().right < 390") == [True] * 5
    assert browser.each("#ranking", "e.parentNode.scrollWidth <= e.parentNode.clientWidth") == [
        True
    ]
    assert browser.each("#browser option")[1:] == names
    go_to(browser, "#3")
    assert card(browser)["Population"] == names[2]
    assert_sound(browser)
    browser.press("ArrowDown")
    assert {line.split(", ")[1].split(":")[0] for line in tip(browser)[1:6]} == set(names)


def no_verdict(browser, directory):
    write_scan(directory, {"2L": 100_000}, regions=1, calibrated=False)
    open_report(browser, directory, width=390)
    points = card(browser, ".verdict")
    assert points["Why"].startswith("There is too little neutral background")
    assert points["Next step"].startswith("Scan more of the genome")
    assert browser.each("#ranking th") == ["Rank", "Region", "Width", "Type", "Score", "s", "Genes"]
    assert "Calibration" not in browser.each("nav a")
    assert "Position on contig 2L (kb)" in browser.each("#genome text")
    assert "were not tested against a null" in browser.each("#paragraph")[0]


def no_region(browser, directory):
    open_report(browser, write_scan(directory, CONTIGS, regions=0))
    assert card(browser, ".verdict")["First in rank"] == "The scan found no peak to rank."
    assert browser.each("#ranking, article") == []
    go_to(browser, "chr2:1.5Mb")
    browser.press("n")
    assert "clr" in tracks(browser) and browser.each("#nearby h3") == ["No region in view"]
    assert_sound(browser)


def names_stay_text(browser, directory):
    contig, population, gene = "</svg><u>1&amp;", "\"'><u>é</script>", "=<u>%s%n"
    write_scan(directory, {contig: 900_000, "2": 500_000}, 2, [population, "B"], gene=gene)
    page = open_report(browser, directory)
    assert browser.each("#region-1 .locus")[0].startswith(contig)
    assert {contig, population, gene + "1A"} <= set(browser.each("figure text"))
    browser.type("#filter", gene + "1E")
    assert browser.each("#ranking mark") == [gene + "1E"]
    assert f"\t'{gene}1A,".encode() in saved(browser, "[aria-label$=TSV]")[1]
    go_to(browser, gene + "1A")
    browser.press("ArrowDown")
    assert tip(browser)[0].startswith(contig)
    assert {population, gene + "1A"} <= set(browser.each("#stage text"))
    assert browser.each("u") == []
    view = in_view(browser)
    browser.open(page, link=browser.run("location.hash"))
    assert in_view(browser) == view and card(browser)["Population"] == population


def many_regions_on_many_contigs(browser, directory):
    write_scan(directory, {f"scaffold_{n}": 100_000 for n in range(2000)}, regions=600)
    page = open_report(browser, directory)
    assert page.stat().st_size < 2_000_000
    assert "Position along 2,000 contigs, end to end (Mb)" in browser.each("#genome text")
    browser.type("#filter", "GENE599B")
    browser.click("#ranking tbody a")
    assert browser.each("#card .badge") == ["599"] and "clr" in tracks(browser)
    browser.each("#filter", "(e.value = '', e.dispatchEvent(new Event('input')))")
    browser.click("#answer > .tools > button")
    assert len(browser.each(SHOWN_RANKS)) == 600
    assert saved(browser, "[aria-label$=BED]")[1].count(b"\n") == 600


def a_scan_too_large_to_carry_whole(browser, directory):
    """Far from the region, windows are joined and keep their highest score."""
    step, count, columns = 50_000, 100_000, 41
    write_scan(directory, {"chr1": step * count}, 1, window=100_000_000)
    header = "chrom\tstart\tend\tpopulation\tcallable\tscore_sweep"
    lines = [header + "".join(f"\tc{column}" for column in range(columns))]
    for row in range(count):
        cells = f"chr1\t{row * step + 1}\t{row * step + step}\tNA\t{step}\t{row % 2 * 7 - 2.25}"
        lines.append(cells + "\t0" * columns)
    (directory / "windows.tsv").write_text("\n".join(lines) + "\n")
    open_report(browser, directory)
    assert "joined 2 at a time" in browser.each("#help")[0]
    peak = int(read_table(directory / "regions.tsv")[0]["peak"])
    for start, width, score in [(4_900_000_001, 2 * step, "4.75"), (peak, step, "-2.25")]:
        go_to(browser, f"chr1:{start + 1000}")
        browser.press("ArrowDown")
        assert tip(browser)[:2] == [
            f"chr1:{start:,}-{start + width - 1:,}",
            f"Sweep score: {score}",
        ]


def assert_scores_top_their_tracks(browser, directory, count):
    """Reads the top of each drawn line against the ticks of its axis."""
    for region in read_table(directory / "regions.tsv")[:count]:
        stretch = "{chrom}:{start}-{end}".format(**region)
        browser.run(f"location.hash = 'rank={region['rank']}&at={stretch}'")
        browser.until(f"document.querySelector('#card .badge')?.textContent == {region['rank']}")
        browser.settle()
        track = f"[data-track=score_{region['type']}]"
        ticks = browser.each(
            f"{track} > text[text-anchor=end]", "[+e.textContent, +e.getAttribute('y') - 4]"
        )
        (low, low_y), (high, high_y) = ticks[0], ticks[-1]
        top = browser.each(f"{track} .values path[stroke-width='1.4']", "e.getBBox().y")[0]
        per_pixel = (high - low) / (low_y - high_y)
        stated = float(card(browser)["Score"])
        assert abs(stated - float(region["score"])) <= 0.0051
        assert abs(low + (low_y - top) * per_pixel - stated) <= 0.01 + 0.3 * per_pixel, region


def a_real_scan(browser, directory):
    genes = directory.with_suffix(".gff3")
    line = "1\tx\tgene\t{0}000\t{0}900\t.\t+\t.\tID=g{0};Name=AT{0}\n"
    genes.write_text("".join(map(line.format, range(5, 1000, 30))))
    spoor("scan", DATA / "partial.vcf.gz", "--genes", genes, "--window", "5kb", "-o", directory)
    written = (directory / "report.html").read_text()
    assert open_report(browser, directory).read_text().count("<figure") == written.count("<figure")
    locus = "{chrom}:{start}-{end}".format(**read_table(directory / "regions.tsv")[0])
    assert browser.each("#region-1 .locus")[0].replace(",", "") == locus
    assert len(browser.each("#region-1 .wide image")) == 1
    assert browser.each("#inputs code") == [str(DATA / "partial.vcf.gz"), str(genes)]
    assert saved(browser, "[aria-label$=TSV]")[1] == (directory / "regions.tsv").read_bytes()
    labels = browser.each(".chooser b")
    assert set(labels) - set(card(browser, "#terms")) == {"callable"}
    assert_scores_top_their_tracks(browser, directory, 3)
    assert len(read_table(directory / "details" / "genes.tsv")) == 34
    go_to(browser, "at995")
    assert "AT995" in browser.each("[data-track=genes] text")


def two_populations_without_phase(browser, directory):
    lines = gzip.decompress((DATA / "partial.vcf.gz").read_bytes()).decode().splitlines()
    samples = next(line for line in lines if line.startswith("#CHROM")).split("\t")[9:]
    vcf, pops = directory.with_suffix(".vcf"), directory.with_suffix(".tsv")
    vcf.write_text("\n".join(lines).replace("|", "/") + "\n")
    pops.write_text("".join(f"{name}\t{'AB'[n % 2]}\n" for n, name in enumerate(samples)))
    spoor("scan", vcf, "--pops", pops, "--pop", "A", "--vs", "B", "--ranks-only", "-o", directory)
    open_report(browser, directory)
    assert f"{2 * len(samples)} haplotypes of A vs B" in browser.each(".facts li")
    assert "without --ranks-only" in browser.each(".verdict")[0]
    assert "Genotypes were not phased" in browser.each("#paragraph")[0]
    assert {"Individuals", "Heterozygous"} <= set(browser.each("[data-name=haplotypes-1] text"))
    assert "Standardised XP-nSL" in card(browser, "#terms")["XP-nSL (z)"]
    assert "XP-nSL" not in browser.each("#browser b, .chip, text")
    go_to(browser, "#1")
    assert {"A", "B"} <= set(browser.each("#stage text")) and "pi_each" in tracks(browser)
    assert {"A", "B"} <= set(browser.each("[data-name=region-1] text"))
    assert_sound(browser)


def it_says_which_population_was_selected(browser, directory):
    write_scan(directory, {"chr1": 900_000}, 1, ["north vs south"])
    header, row = (directory / "regions.tsv").read_text().splitlines()
    (directory / "regions.tsv").write_text(f"{header}\tselected_in\n{row}\tsouth\n")
    open_report(browser, directory)
    assert "selected in south" in card(browser, ".verdict")["First in rank"]
    assert browser.each("#ranking td.selected") == ["south"]
    assert card(browser, "#region-1")["Selected in"] == "south"


def a_stored_scan(browser, directory):
    stored = DATA / "stored-1" / "scan"
    open_report(browser, stored, page=directory.with_suffix(".html"))
    go_to(browser, "#1")
    assert card(browser)["Peak"].replace(",", "") == read_table(stored / "regions.tsv")[0]["peak"]
    assert_sound(browser)


def butterflies(browser, directory):
    data = SOURCE.parent / "shared" / "real" / "heliconius-optix"
    if not data.is_dir():
        print("skipped: no heliconius-optix in ../shared/real", file=sys.stderr)
        return
    pair = ["--pops", data / "pops.tsv", "--pop", "mel_ama", "--vs", "mel_mal"]
    spoor("scan", data / "chr18.vcf.gz", *pair, "-o", directory)
    open_report(browser, directory)
    assert "an assumed mutation rate of 1e−8" in card(browser, ".verdict")["Power"]
    assert "1e-08 (assumed)" in browser.each("#record dd")
    assert_scores_top_their_tracks(browser, directory, 4)


if __name__ == "__main__":
    run_checks(
        [
            a_usual_scan,
            without_scripts,
            five_populations_with_long_names_on_a_phone,
            no_verdict,
            no_region,
            names_stay_text,
            many_regions_on_many_contigs,
            a_scan_too_large_to_carry_whole,
            a_real_scan,
            two_populations_without_phase,
            it_says_which_population_was_selected,
            a_stored_scan,
            butterflies,
        ]
    )
