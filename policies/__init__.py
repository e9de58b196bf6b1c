"""The presets that `extends` can name."""
