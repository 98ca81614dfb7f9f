"""Retrieval recall on public suites, from files that you download. Run `python -m benchmarks.external.run --help`."""
