"""The files of a workspace: listing, caching and writing them."""
