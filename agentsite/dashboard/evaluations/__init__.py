"""Suites, and the reports of their evaluations."""
