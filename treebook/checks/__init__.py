"""The checks that an assignment calls. They need only the base install.

Hand-outs in students' hands call these functions by name, so later releases keep them working.
"""
