"""The errors that are the fault of a file, not of the caller."""


class WorldError(Exception):
    """A world is missing, locked, damaged, too new or unwritable."""


class DamagedRecord(WorldError):
    """One record cannot be read. The rest of the world may be sound."""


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
