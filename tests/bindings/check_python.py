"""Installs the Python package outside the checkout, and compares it with the command."""

import contextlib
import gc
import importlib
import importlib.util
import inspect
import io
import multiprocessing
import os
import pickle
import re
import shutil
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from sessions import PREBUILT, SOURCE, SPOOR, check_interrupt, run

DATA = SOURCE / "tests/data"
SMALL = DATA / "small.vcf.gz"
POPS = DATA / "summary/populations.tsv"
INTERRUPTED = """
import spoor
try:
    spoor.sim(samples=4, ne=1e4, length="20kb", replicates=1e9, output="endless.ms")
except KeyboardInterrupt:
    print("caught", spoor.ms(4, 1, "-t", 5).split("\\n")[3])
"""


def command(*words):
    return io.StringIO(run(SPOOR, *words))


def assert_same(frame, printed, digits=7):
    """To the `digits` that the command prints."""
    texts = [name for name in frame if not pd.api.types.is_numeric_dtype(frame[name])]
    table = pd.read_csv(printed, sep="\t", dtype=dict.fromkeys(texts, str))
    assert list(frame) == list(table) and len(frame) == len(table) > 0, (frame, table)
    for name in frame:
        if name in texts:
            assert frame[name].fillna("NA").tolist() == table[name].fillna("NA").tolist(), name
        else:
            tolerance = 0 if pd.api.types.is_integer_dtype(frame[name]) else 10.0 ** (1 - digits)
            np.testing.assert_allclose(
                frame[name].astype(float), table[name], tolerance, 0, True, name
            )


def write_vcf(path, calls, positions, separator):
    with open(path, "w") as vcf:
        names = "\t".join(f"s{index}" for index in range(calls.shape[1]))
        vcf.write("##fileformat=VCFv4.2\n##contig=<ID=7,length=100000>\n")
        vcf.write(f"#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{names}\n")
        for position, site in zip(positions, calls, strict=True):
            cells = "\t".join(separator.join(".01"[call + 1] for call in one) for one in site)
            vcf.write(f"7\t{position}\t.\tG\tT\t.\t.\t.\tGT\t{cells}\n")


def spectrum_on_two_threads(path):
    return spoor.sfs(path, threads=2, quiet=True)


class Commands(unittest.TestCase):
    def test_each_has_the_options_and_help_of_the_command(self):
        names = re.findall(r"^  ([a-z][\w-]*(?: [a-z]+)?)  +[A-Za-z]", run(SPOOR, "--help"), re.M)
        self.assertGreater(len(names), 40)
        for name in names:
            function = getattr(spoor, re.sub("[ -]", "_", name))
            keywords = set(inspect.signature(function).parameters) - {"inputs"}
            options = re.findall(r"^  (?:-., )?--([\w-]+)", run(SPOOR, *name.split(), "-h"), re.M)
            wanted = {option.replace("-", "_") for option in options} - {"help"}
            self.assertEqual(keywords, wanted or {"output", "threads", "quiet"})
            self.assertTrue(all(f"{keyword} : " in function.__doc__ for keyword in keywords))
        self.assertEqual(f"spoor {spoor.__version__}\n", run(SPOOR, "--version"))

    def test_tables_are_those_of_the_command(self):
        scores = spoor.ihs(
            SMALL, ancestral="ref", maf=np.float32(0.1), trunc_ok=np.True_, alt=False
        )
        assert_same(scores, command("ihs", SMALL, "--ancestral=ref", "--maf=0.1", "--trunc-ok"))
        self.assertEqual((scores.pos.dtype, scores.ihs.dtype), (np.int64, np.float64))
        assert_same(
            spoor.stats(
                [SMALL], stat=("pi", "tajima_d"), window=2e4, pops=POPS, output="kept.tsv.gz"
            ),
            command("stats", SMALL, "--stat=pi,tajima_d", "--window=20kb", "--pops", POPS),
        )
        self.assertIn("pi", pd.read_csv("kept.tsv.gz", sep="\t"))
        assert_same(
            spoor.sim(samples=4, ne=1e4, length="20kb", replicates=3, seed=2**62, output="a.ms"),
            command(
                *f"sim -n4 --ne=1e4 --length=20kb --replicates=3 --seed={2**62} -ob.ms".split()
            ),
        )

    def test_other_products(self):
        words = 4, 2, "-t", 5.0, "-seeds", 1, 2, 3
        self.assertEqual(spoor.ms(*words), command(*"ms 4 2 -t 5 -seeds 1 2 3".split()).read())
        path = spoor.arg_infer(DATA / "tiny.vcf", output="inferred.trees")
        self.assertEqual(path, Path.cwd() / "inferred.trees")
        self.assertEqual(spoor.arg_tree(path, site=5000).data[:4], b"\x89PNG")

    def test_further_tables_and_figures_come_on_request(self):
        result = spoor.pca(SMALL, variance=True, plot=True, scan=False)
        assert_same(
            result.table, command("pca", SMALL, "--variance=v.tsv", "--plot=pca.png"), digits=4
        )
        assert_same(result.variance, "v.tsv")
        self.assertEqual(result.figure.data, Path("pca.png").read_bytes())
        self.assertIn("<img", result._repr_html_())
        with self.assertRaisesRegex(AttributeError, "table, variance"):
            result.scan  # noqa: B018

    def test_a_scan_has_its_tables_and_figures_until_it_is_dropped(self):
        scan = spoor.scan(SMALL, ranks_only=True)
        run(SPOOR, "scan", SMALL, "--ranks-only", "-o", "typed")
        assert_same(scan.regions, "typed/regions.tsv", digits=4)
        assert_same(scan.windows, "typed/windows.tsv", digits=6)
        assert_same(pickle.loads(pickle.dumps(scan)).signals, "typed/details/signals.tsv", 4)
        run(SPOOR, "plot", "typed", "--rank=1", "-o", "typed.png")
        self.assertEqual(spoor.plot(scan, rank=1)._repr_png_()[0], Path("typed.png").read_bytes())
        self.assertIn("srcdoc", spoor.plot(scan, output="page.html")._repr_html_())
        self.assertIn("<svg", spoor.plot(scan.windows, output="windows.svg")._repr_svg_())
        del scan
        gc.collect()
        self.assertEqual(os.listdir(tempfile.gettempdir()), [])

    def test_shards_merge_into_a_scan(self):
        for shard in "1/2", "2/2":
            spoor.scan(SMALL, ranks_only=True, shard=shard, output="parts")
        whole = spoor.scan(SMALL, ranks_only=True)
        pd.testing.assert_frame_equal(spoor.merge("parts.shards").windows, whole.windows)

    def test_a_data_frame_stands_for_a_file(self):
        rows = (line.split()[:2] for line in POPS.read_text().splitlines())
        pops = pd.DataFrame([row for row in rows if row[0] != "sample"], columns=["sample", "pop"])
        for given in pops, pops.set_index("sample"), pops.set_index("sample", drop=False):
            assert_same(spoor.sfs(SMALL, pops=given), command("sfs", SMALL, "--pops", POPS))

    def test_odd_paths(self):
        for name in "two words.vcf.gz", "popülation 日本.vcf.gz", "-q", os.fsdecode(b"\xff.gz"):
            shutil.copy(SMALL, name)
            assert_same(spoor.sfs(name, output=f"{name}.tsv"), command("sfs", SMALL))
            self.assertTrue(Path(f"{name}.tsv").exists())

    def test_notes_go_to_standard_error_unless_quiet(self):
        for quiet in False, True:
            with contextlib.redirect_stderr(io.StringIO()) as heard:
                spoor.ihs(SMALL, quiet=quiet)
            self.assertEqual("(`trunc_ok` scores them)" in heard.getvalue(), not quiet)
        self.assertEqual(heard.getvalue(), "")

    def test_errors_are_pythons_own(self):
        Path("bad.vcf").write_text((DATA / "tiny.vcf").read_text() + "1\tx\n")
        for kind, message, inputs, options in [
            (OSError, "absent.vcf", ["absent.vcf"], {}),
            (spoor.DataError, "bad.vcf", ["bad.vcf"], {}),
            (ValueError, "`max_extend` must be", [SMALL], {"max_extend": -1}),
            (spoor.UsageError, "whole number", [SMALL], {"thin": 1.5}),
            (spoor.UsageError, "`maf` is NaN", [SMALL], {"maf": np.nan}),
            (spoor.UsageError, "`region` is empty", [SMALL], {"region": []}),
            (spoor.UsageError, "null", [f"{SMALL}\0more"], {}),
            (TypeError, "maff", [SMALL], {"maff": 0.1}),
            (TypeError, "True or False", [SMALL], {"alt": "no"}),
            (TypeError, "type list", [SMALL], {"maf": [0.1, 0.2]}),
            (TypeError, "type bool", [SMALL], {"maf": False}),
            (TypeError, "type dict", [SMALL], {"pops": {"a": "b"}}),
            (TypeError, "NoneType", [None], {}),
            (TypeError, "spoor.haplotypes", [np.zeros((3, 4))], {}),
        ]:
            with self.subTest(message), self.assertRaisesRegex(kind, message):
                spoor.ihs(*inputs, **options)
        self.assertEqual(os.listdir(tempfile.gettempdir()), [])

    def test_jobs_in_threads_and_then_in_forked_processes(self):
        jobs = [(spoor.ihs, 0.05), (spoor.nsl, 0.1), (spoor.ihs, 0.2), (spoor.nsl, 0.3)] * 3
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(lambda job: job[0](SMALL, maf=job[1], threads=2), jobs))
        for (function, maf), table in zip(jobs, together, strict=True):
            pd.testing.assert_frame_equal(table, function(SMALL, maf=maf, threads=1))
        wanted = spectrum_on_two_threads(SMALL)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            forked = pool.apply_async(spectrum_on_two_threads, [SMALL]).get(60)
        pd.testing.assert_frame_equal(forked, wanted)

    def test_progress_shows_and_ctrl_c_ends_only_the_job(self):
        check_interrupt([sys.executable, "-c", INTERRUPTED])

    @unittest.skipUnless(importlib.util.find_spec("msprime"), "no msprime")
    def test_a_tree_sequence_is_its_file(self):
        import msprime

        trees = msprime.sim_ancestry(
            10, sequence_length=1e5, recombination_rate=1e-8, population_size=1e4, random_seed=1
        )
        trees = msprime.sim_mutations(trees, 2e-8, random_seed=1)
        trees.dump("given.trees")
        assert_same(spoor.arg_stats(trees), command("arg", "stats", "given.trees"))
        pi = spoor.stats(trees, stat="pi", window=1e5).pi
        np.testing.assert_allclose(pi, trees.diversity())


class Arrays(unittest.TestCase):
    random = np.random.default_rng(5)
    calls = (random.random((700, 13, 2)) < random.random((700, 1, 1)) ** 2).astype(np.int8)
    calls[random.random((700, 13)) < 0.02] = -1
    positions = np.sort(random.choice(100_000, 700, replace=False)) + 1
    place = {"contig": 7, "length": 1e5}

    def assert_is_vcf(self, given, separator="|"):
        write_vcf("a.vcf", self.calls, self.positions, separator)
        assert_same(
            spoor.stats(given, stat="all", window="10kb", ancestral="ref"),
            command("stats", "a.vcf", "--stat=all", "--window=10kb", "--ancestral=ref"),
        )

    def test_any_dtype_and_layout(self):
        missing = self.calls < 0
        for calls in [
            self.calls,
            np.asfortranarray(self.calls),
            np.repeat(self.calls, 2, axis=0)[::2],
            self.calls.astype(">i4"),
            np.where(missing, -256, self.calls.astype(int)),
            np.where(missing, np.nan, self.calls).astype(np.float32),
            np.where(missing, None, self.calls),
            np.ma.array(self.calls.astype(np.uint8), mask=missing),
            np.ma.array(self.calls > 0, mask=missing),
            self.calls.tolist(),
        ]:
            self.assert_is_vcf(spoor.genotypes(calls, self.positions, phased=True, **self.place))

    def test_haplotypes_and_dosages(self):
        matrix = self.calls.reshape(700, 26)
        positions = pd.Series(self.positions.astype(float))
        self.assert_is_vcf(spoor.haplotypes(matrix.T.copy().T, positions, **self.place))
        counts = pd.DataFrame(self.calls.sum(axis=2)).astype("Int64")
        self.assert_is_vcf(spoor.dosages(counts.mask(counts < 0), positions, **self.place), "/")

    def test_names_populations_and_alleles(self):
        samples = pd.Index([f"s{index}" for index in range(13)])
        populations = pd.Categorical(["Åland"] * 6 + ["B"] * 6 + [None])
        given = spoor.genotypes(
            self.calls, self.positions, phased=True, samples=samples, populations=populations,
            alleles=[["G", "T", None]] * 700, **self.place,
        )  # fmt: skip
        write_vcf("a.vcf", self.calls, self.positions, "|")
        pd.Series(populations, samples).dropna().to_csv("a.pops", sep="\t", header=False)
        Path("a.fa").write_text(">7\n" + "GT" * 50_000 + "\n")
        assert_same(
            spoor.sfs(given, pop="Åland", ancestral="a.fa"),
            command("sfs", "a.vcf", "--pops=a.pops", "--pop=Åland", "--ancestral=a.fa"),
        )

    def test_what_would_be_misread_is_refused(self):
        matrix, positions = self.calls.reshape(700, 26), self.positions
        for message, calls, places, more in [
            ("at most 3", matrix.astype(int) * 256, positions, {}),
            ("whole numbers", matrix / 2, positions, {}),
            ("must be numbers", matrix.astype(str), positions, {}),
            ("must be numbers", matrix.astype(str).astype(object), positions, {}),
            ("transpose", matrix.T, positions, {}),
            ("by site, haplotype", self.calls, positions, {}),
            ("ploidy 2", matrix[:, 1:], positions, {}),
            ("count from 1", matrix, positions - positions[0], {}),
            ("whole numbers", matrix, positions + 0.5, {}),
            ("sort", matrix, positions[::-1], {}),
            ("13 samples", matrix, positions, {"populations": ["A"] * 26}),
            ("missing name", matrix, positions, {"samples": [None] * 13}),
            ("SNPs alone", matrix, positions, {"alleles": [["A", "AT"]] * 700}),
            ("alleles has 9", matrix, positions, {"alleles": [["A", "T"]] * 9}),
        ]:
            with self.subTest(message), self.assertRaisesRegex((ValueError, TypeError), message):
                spoor.sfs(spoor.haplotypes(calls, places, **more))
        with self.assertRaisesRegex(spoor.DataError, "at most 2"):
            spoor.dosages(matrix * 3, positions)


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    pip = sys.executable, "-m", "pip", "install", "--no-index", "--no-deps"
    run(*pip, "--target=site", SOURCE, env=PREBUILT)
    os.environ["PYTHONPATH"] = f"{scratch}/site"
    sys.path.insert(0, f"{scratch}/site")
    spoor = importlib.import_module("spoor")
    os.mkdir("tmp")
    tempfile.tempdir = f"{scratch}/tmp"
    unittest.main(buffer=True)
