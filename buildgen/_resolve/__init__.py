"""Finds what provides each import."""
