"""Every benchmark that needs no download, in a few minutes. Exits 1 if an internal axis falls short."""

if not __package__:
    import as_script  # noqa: F401

import sys

from benchmarks import axes, context_cost, context_engine, handbook


def main():
    print("== Internal axes: release gates, and no ranking against other tools")
    results = axes.run()
    print("\n== Context cost")
    context_cost.main()
    for title, benchmark in (("A handbook, split at its headings", handbook), ("The context engine", context_engine)):
        print(f"\n== {title}", *(f"{name:58}{figure:10.1f}" for name, figure in benchmark.measure().items()), sep="\n")
    print("\n== External suites\nNot run: they read files that you download. See python -m benchmarks.external.run -h")
    return not all(measure.holds for measures in results.values() for measure in measures)


if __name__ == "__main__":
    sys.exit(main())
