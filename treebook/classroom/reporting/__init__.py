"""Step 7: turn the gradebook into grades, feedback and the files to upload."""
