"""Figures and typeset arithmetic. They depend on the calculations, never the reverse."""
