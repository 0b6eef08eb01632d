"""Build the site, and print it as a PDF."""
