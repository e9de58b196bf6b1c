"""Decides the edits and the findings."""
