"""What the hand-written neighbours of a new target or package have in common."""
