"""Finds what a Python source imports."""
