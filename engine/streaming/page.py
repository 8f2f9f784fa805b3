"""A page: the voxels of 4³ chunks, which are loaded, compressed and dropped together."""

from dataclasses import dataclass, field

from engine.core.coords import Key
from engine.core.voxel import Array
from engine.jobs.lifecycle import Resource
from engine.state.change import ChangeKind
from engine.storage.codec import decode_chunk

_ENTRY_BYTES = 150  # Python's cost for a chunk's key and its place in a dict


@dataclass(eq=False, slots=True)
class Page(Resource):
    """Every chunk is held as its compressed body, and those in use as an array besides.

    Bodies are immutable, so the saver can never see a chunk half changed.
    """

    encoded_chunks: dict[Key, bytes] = field(default_factory=dict)
    arrays: dict[Key, Array] = field(default_factory=dict)
    nbytes: int = 0  # of the bodies
    locked: bool = False  # inside a presence's core range, so neither compressed nor dropped
    changed: ChangeKind = ChangeKind.NONE  # since it was last saved
    changed_at: int = 0  # the revision

    def extract(self, key: Key) -> Array:
        """A chunk's voxels, read-only."""
        if key not in self.arrays:
            self.arrays[key] = decode_chunk(key, self.encoded_chunks[key])
        return self.arrays[key]

    def infuse(self, encoded_chunks: dict[Key, bytes]) -> None:
        for key, encoded in encoded_chunks.items():
            old = self.encoded_chunks.get(key)
            self.nbytes += len(encoded) + (_ENTRY_BYTES if old is None else -len(old))
            self.arrays.pop(key, None)
        self.encoded_chunks.update(encoded_chunks)

    def unsaved_changes(self, saved_revision: int) -> ChangeKind:
        if self.changed_at <= saved_revision:
            self.changed = ChangeKind.NONE
        return self.changed
