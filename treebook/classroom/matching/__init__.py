"""Step 3: decide whose each file is, and which of a student's files counts."""
