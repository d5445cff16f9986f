"""The jobs. This is the only place where reading, analysis, findings and documents are joined."""
