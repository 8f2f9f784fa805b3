"""The errors that are the fault of a file, not of the caller."""


class WorldError(Exception):
    """A world is missing, locked, damaged, too new or unwritable."""


class DamagedRecord(WorldError):
    """One record cannot be read. The rest of the world may be sound."""


class AssetError(Exception):
    """A file in assets/ has a mistake."""
