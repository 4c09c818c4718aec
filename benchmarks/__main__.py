"""Run the named benchmarks, or all, and print their tables as Markdown."""

import argparse
import platform
import statistics
import sys
from importlib import import_module
from importlib.metadata import version

from tqdm import tqdm

from benchmarks.timing import Row, table

NAMES = ["training", "own_loss", "ranking", "estimator", "limits", "startup", "sliders", "grading"]
NAMES += ["exercises"]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of: {', '.join(NAMES)}")
    names = parser.parse_args().names or NAMES
    if unknown := set(names) - set(NAMES):
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    packages = ", ".join(f"{p} {version(p)}" for p in ("numpy", "numba", "scikit-learn"))
    print(f"Python {platform.python_version()}, {packages}\n")
    missed: list[Row] = []
    for name in names:
        results = list(tqdm(import_module(f"benchmarks.{name}").measure(), name, unit=" rows"))
        print(f"### {name}\n")
        if rows := [result for result in results if isinstance(result, Row)]:
            mean = statistics.geometric_mean(row.ratio for row in rows)
            print(table([row.cells() for row in rows]))
            print(f"\nGeometric mean of the ratios: {mean:.1f}×.\n", flush=True)
        if figures := [result for result in results if not isinstance(result, Row)]:
            print(f"{table(figures)}\n", flush=True)
        missed += [row for row in rows if not row.meets_target]
    for row in missed:
        print(f"Below target: {row.case}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
