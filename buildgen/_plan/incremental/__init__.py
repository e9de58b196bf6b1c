"""Plans again only the targets that a change can reach, and takes the rest from the last plan."""
