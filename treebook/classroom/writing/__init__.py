"""Write web pages, sheets and zips, for any step."""
