"""Measurements of speed and of truthfulness. docs/speed.md and docs/study.md give the results."""
