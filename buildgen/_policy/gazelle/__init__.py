"""Reads `# gazelle:` directives as policy."""
