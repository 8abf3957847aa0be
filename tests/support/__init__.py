"""Code shared by the tests, the stress script and the benchmarks."""
