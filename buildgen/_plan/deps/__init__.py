"""The verdict on each dep, and the edits and findings that follow from it."""
