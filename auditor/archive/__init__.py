"""Evidence on disk: writing it whole, opening it again, and comparing it."""
