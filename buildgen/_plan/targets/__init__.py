"""Which targets exist: their files, names, macros and attributes."""
