"""Gives an imported `.proto` file its Python targets."""
