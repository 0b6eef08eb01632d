"""Moodle's and Canvas's files. `assignments/platforms.md` names the source code they follow."""
