"""The teaching kit: the guide, the slides and the worksheets."""
