"""The errors that end a run, and the one that ends a shortcut."""


class BuildgenError(Exception):
    """buildgen cannot run. The message names the cause and is all that the user sees."""


class WholePlanNeeded(Exception):
    """What is remembered of the last plan cannot answer. The message says why, for `--profile`."""


class ChangedMeanwhile(BuildgenError):
    """A file changed under a sync, which wrote nothing and may succeed if it is run again."""


def describe(error: BuildgenError | OSError) -> str:
    if isinstance(error, BuildgenError):
        return str(error)
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{error.strerror or error}"
