"""What a project says of itself, in `pyproject.toml` and in pytest's configuration."""
