"""Turns planned edits into BUILD file text."""
