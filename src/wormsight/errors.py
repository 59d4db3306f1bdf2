"""The one exception that users are meant to see."""


class WormsightError(Exception):
    """Bad input or a request that cannot be met. The message names the cause in plain words."""
