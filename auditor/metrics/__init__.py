"""Measures of performance: arrays in, numbers out. An undefined measure is NaN."""
