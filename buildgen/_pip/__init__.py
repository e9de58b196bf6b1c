"""Third-party code: hubs, lock files and the modules of each distribution."""
