"""The errors that are no bug: the fault is in a request, a file or the disk."""


class Refusal(ValueError):
    """A request that cannot be met, with a message for whoever made it. Nothing has changed.

    Any other ValueError is a bug, and must never be shown as if it were advice.
    """


class Cancelled(Refusal):
    """The player called some work off."""


class WorldError(Exception):
    """A world is missing, locked, damaged, too new or unwritable."""


class DamagedRecord(WorldError):
    """One record cannot be read. The rest of the world may be sound."""


class DiskError(WorldError):
    """The system would not let a file be read or written. The file itself may be sound."""

    def __init__(self, attempt: str, cause: str) -> None:
        super().__init__(attempt, cause)
        self.cause = cause

    def __str__(self) -> str:
        return ": ".join(self.args)


REPAIR_HINT = "`smidgen check WORLD --repair` salvages the rest"


class AssetError(Exception):
    """A file in assets/ has a mistake."""


def describe_error(error: BaseException) -> str:
    """A sentence for a person. The system's errors are otherwise prefixed with their number."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, DamagedRecord):
        return f"{error}; {REPAIR_HINT}"
    return str(error)
