"""The error that every interface shows as a message rather than a traceback."""


class PrismlabError(ValueError):
    """Bad input or an impossible request. The message names the cause."""
