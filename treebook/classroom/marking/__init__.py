"""Step 6: nbgrader's marking page, with our own boxes for marks and comments."""
