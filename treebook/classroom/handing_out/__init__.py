"""Step 1: draw each student's numbers, and write their notebook and the package that it needs."""
