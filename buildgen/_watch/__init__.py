"""Decides when `sync --watch` syncs, and tells the sync what has changed."""
