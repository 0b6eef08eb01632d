"""Step 5: keep the marks in nbgrader's gradebook, and remember earlier runs."""
