"""What git shows of how a workspace came to be as it is."""
