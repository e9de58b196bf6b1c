"""Lets targets and references follow the files and folders that have moved."""
