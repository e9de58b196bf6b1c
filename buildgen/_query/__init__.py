"""Answers questions about targets and imports."""
