"""Learns a policy from the BUILD files that exist."""
