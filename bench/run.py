"""Run the benchmark suites and print a Markdown table. Peers are taken from PATH."""

import argparse
import importlib
import tempfile
from pathlib import Path

from harness import ROOT, Bench

# These take from ten minutes to hours, and run only when named.
STUDIES = {
    "arg",
    "arg_demes",
    "background",
    "ballermix_power",
    "enrich_null",
    "finemap",
    "holes",
    "learning",
    "linked",
    "local",
    "phase",
    "reads_verdict",
    "scale",
    "scan_phase",
    "scenarios",
    "sim_slim",
    "strength",
    "tracts",
    "trait_dfe",
    "verdict",
    "verdict_large",
}


def main() -> None:
    known = sorted(path.stem for path in (ROOT / "bench" / "suites").glob("[a-z]*.py"))
    usual = [suite for suite in known if suite not in STUDIES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=usual, help=", ".join(known))
    parser.add_argument("--inputs", type=Path, help="where simulated inputs are kept")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--seeds", type=int, default=10, help="how many, in the suites scenarios and local"
    )
    arguments = parser.parse_args()
    inputs = arguments.inputs or ROOT / ".cache" / f"inputs-{arguments.seed}"
    inputs.mkdir(parents=True, exist_ok=True)
    missed: set[str] = set()
    print("| Job | Measured | Target | |\n|---|---|---|---|")
    for suite in arguments.suites:
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(inputs.resolve(), Path(scratch), arguments.seed, arguments.seeds)
            importlib.import_module(f"suites.{suite}").run(bench)
            missed |= bench.missed
    if missed:
        print("\nNot found, so left out:", ", ".join(sorted(missed)))


if __name__ == "__main__":
    main()
