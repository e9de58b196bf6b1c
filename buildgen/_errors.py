"""The one error that ends a run."""


class BuildgenError(Exception):
    """buildgen cannot run. The message names the cause and is all that the user sees."""
