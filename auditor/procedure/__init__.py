"""A procedure is a function from patients to a model. Its steps learn from those patients alone."""
