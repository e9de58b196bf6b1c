"""Keeps one pull request in step with the base branch."""
