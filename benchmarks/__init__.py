"""Measurements, run by scripts/benchmark. See docs/performance.rst."""
