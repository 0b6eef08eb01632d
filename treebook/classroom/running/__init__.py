"""Step 4: put a student's answers into a fresh copy, and run it confined and within limits."""
