"""Step 2: read the class list, the folder or zip of submissions, and each notebook's cells."""
