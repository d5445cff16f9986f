"""Documents, made from the evidence alone."""
