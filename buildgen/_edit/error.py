"""The refusal of an edit."""


class EditError(Exception):
    """An edit cannot be made safely. The message says why, and the file must stay as it is."""
