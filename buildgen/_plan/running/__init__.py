"""What targets need to run, beyond their sources and deps."""
