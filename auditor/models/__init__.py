"""The fitting kernels. Design matrices are (columns, rows), and weights are frequencies."""
