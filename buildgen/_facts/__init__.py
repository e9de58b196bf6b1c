"""Reads BUILD files and sources, from the cache or on all cores."""
