"""Makes whole coarse chunks from nothing but their children, for the upgrade of an older world."""

from contextlib import suppress

from engine.core.coords import Key, octant_of
from engine.core.errors import DamagedRecord
from engine.core.voxel import SUMMARY_SHAPE, dense
from engine.state.change import WHOLE_CHUNK
from engine.state.halves import (
    CORNERS,
    Half,
    generated_for,
    half_of,
    halved_box,
    is_halved_alike,
    scratch,
)
from engine.state.pristine import Pristine
from engine.state.pyramid import paste_half
from engine.storage.chunk import PRISTINE, Chunk
from engine.storage.codec import UNTOUCHED_SUMMARY, encode

_MOST_KEPT = 64  # halves


class Summariser:
    def __init__(self, pristine: Pristine) -> None:
        self._pristine = pristine
        self._alike: dict[object, Half] = {}  # the insides and faces of a large build repeat

    def __call__(self, key: Key, children: dict[Key, Chunk]) -> Chunk:
        """A child that cannot be decoded counts as pristine, which is how it is drawn."""
        halves = {}
        for child, chunk in children.items():
            with suppress(DamagedRecord):
                halves[octant_of(child)] = self._half(child, chunk).words()
        summary = scratch.summary[: max(map(len, halves.values()), default=2)]
        summary.fill(0)
        for octant, half in halves.items():
            paste_half(half, *halved_box(*WHOLE_CHUNK), CORNERS[octant], summary)
        encoded = encode(summary)
        return PRISTINE if encoded == UNTOUCHED_SUMMARY else Chunk(encoded, SUMMARY_SHAPE)

    def _half(self, key: Key, chunk: Chunk) -> Half:
        filling = self._pristine.filling(key)
        word = chunk.words(key).item(0) if chunk.is_uniform else None
        likeness = key[0], chunk.encoded, filling
        if (half := self._alike.get(likeness)) is None:
            generated = generated_for(self._pristine, key, word, keep=False)
            half = half_of(dense(chunk.words(key)), generated, *WHOLE_CHUNK)
            if is_halved_alike(self._pristine, key, filling, word):
                if len(self._alike) == _MOST_KEPT:
                    self._alike.clear()
                self._alike[likeness] = half
        return half
