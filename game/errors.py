"""The game's own kind of error."""


class GameError(Exception):
    """Something the player can put right. Its text is shown as it is, with no traceback."""
