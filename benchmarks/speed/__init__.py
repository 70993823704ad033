"""The sections of benchmarks/bench.py, and what they share."""
