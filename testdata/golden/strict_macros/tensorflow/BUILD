# Holds the macros.
