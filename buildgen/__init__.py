"""Keeps Bazel BUILD files in step with Python imports.

The interface is the `buildgen` command. Every module with a leading underscore is private.
"""

__version__ = "0.1.0"
__all__ = ["__version__"]
