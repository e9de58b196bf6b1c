"""Evaluates Starlark as far as data goes, within fixed limits."""
