"""Hand out assignments and grade them. All of it needs the `classroom` extra."""
