"""The measures of `accuracy.py`. They share no code with buildgen, and so none of its faults."""
