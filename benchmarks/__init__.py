"""Agentsite's benchmarks: `python -m benchmarks --help`. They run from a checkout, on the tests' support code."""
