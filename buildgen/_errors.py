"""The error that ends a run, and the one that ends a shortcut."""


class BuildgenError(Exception):
    """buildgen cannot run. The message names the cause and is all that the user sees."""


class WholePlanNeededError(Exception):
    """What is remembered of the last plan cannot answer. The message says why, for `--profile`."""
