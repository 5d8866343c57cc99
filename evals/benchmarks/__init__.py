"""The benchmarks behind `playproof bench`."""
