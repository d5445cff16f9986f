"""Small rules that turn results into coded statements. docs/findings.md lists them."""
