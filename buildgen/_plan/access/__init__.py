"""Who may depend on what: visibility, `testonly` and `[[forbid]]`."""
