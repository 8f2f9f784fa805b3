"""The chunks that physics works on, each with what has been worked out about it: its *survey*.

Searches and jobs take any `Space`: the world (`Surveys`), one piece (`Isolated`), or either with
changes that are not published yet (`Trial`).
"""

import itertools
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from engine.content.table import LEAVES, LIQUID, block_table
from engine.core.boxes import size_of
from engine.core.coords import CHUNK, WORLD_HI, Int3, Key, split_box
from engine.core.jit import at, kernel
from engine.core.voxel import AIR, Array, dense, is_uniform, uniform
from engine.physics.parts import DIRECTIONS, Parts, next_stretch, parts_of, stretches
from engine.state.change import WHOLE_CHUNK, Change, ChangeKind, ChunkChange
from engine.state.coarse import MANY_CHUNKS
from engine.state.draft import Changes, compared
from engine.state.pristine import Filling
from engine.state.world_state import WorldState
from engine.storage.chunk import PRISTINE, Chunk
from engine.terrain.generator import INTERIOR, NOWHERE

CELL = 8  # voxels along each side of a survey's cells
CELLS = CHUNK // CELL
_MOST_SURVEYS, _MOST_ARRAYS = 6000, 160
_ALL_AIR, _EMPTIED = Chunk(uniform(AIR), pristine=True), Chunk(uniform(AIR))
_ALL_ROWS = np.full(CHUNK**2, -1, np.int64)
_END_X, _END_Y, _END_Z = (n // CHUNK for n in WORLD_HI)


@kernel
def _find_cell_roles(voxels: Array, roles: Array, rows: Array, cells: Array) -> None:
    for row in range(CHUNK**2):
        steps, x, y = stretches(voxels, row), row >> 5, row & 31
        while steps:
            start, end, steps = next_stretch(steps)
            role = roles[at(voxels[at(x), at(y), at(start)] & 0xFF)] * ((rows[row] >> start) & 1)
            for k in range(start // CELL, (end - 1) // CELL + 1):
                cells[at(x // CELL), at(y // CELL), at(k)] |= role


def cell_roles_of(voxels: Array, rows: Array = _ALL_ROWS) -> Array:
    """uint8 [4, 4, 4]: the roles in each cell, of the voxels whose bits are set in `rows`."""
    cells = np.zeros((CELLS,) * 3, np.uint8)
    _find_cell_roles(voxels, block_table().roles, rows, cells)
    return cells


def key_of(voxel: Int3) -> Key:
    return 0, voxel[0] // CHUNK, voxel[1] // CHUNK, voxel[2] // CHUNK


def beside(key: Key, direction: int) -> Key:
    x, y, z = DIRECTIONS[direction]
    return 0, key[1] + x, key[2] + y, key[3] + z


def is_inside(key: Key) -> bool:
    return -_END_X <= key[1] < _END_X and -_END_Y <= key[2] < _END_Y and -_END_Z <= key[3] < _END_Z


class Survey:
    """One version of one chunk, with what is worked out about it on demand, and then cached."""

    _serials = itertools.count()

    def __init__(self, key: Key, chunk: Chunk) -> None:
        self.key, self.chunk, self._serial = key, chunk, next(self._serials)
        self._links: dict[int, tuple[int, dict[int, list[int]]]] = {}
        self._compared: tuple[int, tuple[dict[int, list[int]], list[int]]] | None = None

    @property
    def voxels(self) -> Array:
        """Read-only, and contiguous even if they are all alike."""
        return dense(self.chunk.words(self.key))

    @cached_property
    def parts(self) -> Parts:
        return parts_of(self.chunk.words(self.key))

    @cached_property
    def cell_roles(self) -> Array:
        if is_uniform(voxels := self.chunk.words(self.key)):
            return np.full((CELLS,) * 3, block_table().roles[voxels.item(0) & 0xFF])
        return cell_roles_of(voxels)

    @cached_property
    def cell_leaf_kinds(self) -> Array:
        cells = np.zeros((CELLS,) * 3, np.uint8)
        if self.roles & LEAVES:
            _find_cell_roles(self.voxels, block_table().leaf_kinds, _ALL_ROWS, cells)
        return cells

    @cached_property
    def roles(self) -> int:
        return int(np.bitwise_or.reduce(self.cell_roles, axis=None))

    def share_parts(self, old: "Survey") -> None:
        """Keep what is known of an earlier version, whose rigid and loose voxels were the same."""
        if "parts" in vars(old):
            self.parts, self._serial, self._links = old.parts, old._serial, old._links

    def held_by(self, other: "Survey", direction: int) -> dict[int, list[int]]:
        """As `Parts.held_by`, remembered for as long as the other chunk stays the same."""
        serial, links = self._links.get(direction, (-1, {}))
        if serial != other._serial:
            links = self.parts.held_by(other.parts, direction) if other.parts.kinds else {}
            self._links[direction] = other._serial, links
        return links

    def compared_with(self, old: "Survey") -> tuple[dict[int, list[int]], list[int]]:
        """As `Parts.compared_with`, remembered."""
        if self._compared is None or self._compared[0] != old._serial:
            self._compared = old._serial, self.parts.compared_with(old.parts)
        return self._compared[1]


class Space(ABC):
    """Voxels in chunks, without end."""

    @abstractmethod
    def at(self, key: Key) -> Survey: ...

    def is_bedrock(self, key: Key) -> bool:
        """Whether a chunk, and all beneath it, is solid ground that has never been edited."""
        return False

    def box(self, lo: Int3, hi: Int3) -> Array:
        voxels = np.empty(size_of(lo, hi), np.uint32)
        for key, inside, outside in split_box(lo, hi):
            voxels[outside] = self.at(key).chunk.words(key)[inside]
        return voxels


class Isolated(Space):
    """Some chunks, with air all round."""

    def __init__(self, chunks: Mapping[Key, Chunk]) -> None:
        self._surveys = {key: Survey(key, chunk) for key, chunk in chunks.items()}
        self._air = Survey((0, 0, 0, 0), _ALL_AIR)

    def at(self, key: Key) -> Survey:
        return self._surveys.get(key, self._air)


class Trial(Space):
    """A copy-on-write overlay of another space. Its `changes` can be published, or thrown away.

    `read` lists the chunks that it has depended on, so that a job can tell if it is out of date.
    """

    def __init__(self, base: Space, changes: Changes | None = None) -> None:
        self.base, self.changes = base, {} if changes is None else changes
        self.read: set[Key] = set()
        self.left_hanging = False  # its changes cut off something that is too large to fall
        self.new_surveys: dict[Key, Survey] = {}
        self._lowest: dict[tuple[int, int], int] = {}  # by column: the y of its lowest change
        for key, changed in self.changes.items():
            self._note(key, changed.after)

    def at(self, key: Key) -> Survey:
        self.read.add(key)
        return self.new_surveys.get(key) or self.base.at(key)

    def is_bedrock(self, key: Key) -> bool:
        self.read.add(key)
        undermined = self._lowest.get((key[1], key[3]), NOWHERE) <= key[2]
        return not undermined and self.base.is_bedrock(key)

    def may_touch(self, roles: int) -> bool:
        """False if there is a quick way to tell that nothing in or beside its changes has these."""
        if len(self.changes) <= MANY_CHUNKS:
            return True
        keys = set(self.changes)
        for i, j, k in ((1, 0, 0), (0, 1, 0), (0, 0, 1)):
            keys = {(0, x + n * i, y + n * j, z + n * k) for _, x, y, z in keys for n in (-1, 0, 1)}
        return any(self.at(key).roles & roles for key in keys if is_inside(key))

    def put(self, key: Key, voxels: Array) -> None:
        """Give a chunk new voxels. The array is taken over."""
        self.read.add(key)
        old, chunk = self.base.at(key), Chunk(voxels)
        if changed := compared(old.chunk.to_save, old.voxels, chunk, voxels, *WHOLE_CHUNK):
            self.changes[key] = changed
            self._note(key, chunk.compress() if len(self.changes) > MANY_CHUNKS else chunk)
        elif self.changes.pop(key, None):
            del self.new_surveys[key]

    def empty(self, key: Key) -> None:
        """The same as putting air in a chunk that is not all air, but quicker."""
        self.read.add(key)
        before = self.base.at(key).chunk.to_save
        self.changes[key] = ChunkChange(before, _EMPTIED, ChangeKind.SHAPE, *WHOLE_CHUNK)
        self._note(key, _EMPTIED)

    def _note(self, key: Key, chunk: Chunk) -> None:
        self.new_surveys[key], column = Survey(key, chunk), (key[1], key[3])
        self._lowest[column] = min(key[2], self._lowest.get(column, NOWHERE))


class Surveys(Space):
    """The world as it is. For whoever holds the writer's lock, who must also call `follow`."""

    def __init__(self, state: WorldState) -> None:
        self._state = state
        self._surveys: OrderedDict[Key, Survey] = OrderedDict()  # the least recently used first
        self._arrays: OrderedDict[Key, Chunk] = OrderedDict()  # of those, the ones not compressed
        self._lowest_edits: dict[tuple[int, int], int] = {}  # by column
        self._expected: dict[Key, Survey] = {}

    def at(self, key: Key) -> Survey:
        if survey := self._surveys.get(key):
            self._surveys.move_to_end(key)
            return survey
        chunk = self._state.chunks.read([key])[key]
        return self._keep(Survey(key, self.generated(key) if chunk is PRISTINE else chunk))

    def generated(self, key: Key) -> Chunk:
        if self._state.pristine.filling(key) is Filling.AIR:
            return _ALL_AIR
        looks = self._state.pristine.generate(key)
        if not np.count_nonzero(looks):
            return _ALL_AIR
        return Chunk(looks[INTERIOR].astype(np.uint32), pristine=True)

    def generated_looks(self, key: Key) -> Array:
        """A chunk's padded, pristine looks; or a stand-in, if it is sure to be ground or air."""
        pristine = self._state.pristine
        filling = pristine.filling(key)
        return pristine.cells(key) if filling is Filling.UNKNOWN else pristine.stand_in(filling)

    def may_have_water(self, key: Key) -> bool:
        """It generates nothing that is sure to be ground or air."""
        state = self._state
        sure = key not in self._surveys and state.pristine.filling(key) is not Filling.UNKNOWN
        if sure and state.chunks.read([key])[key].pristine:
            return False
        return bool(self.at(key).roles & LIQUID)

    def air_reaches_down_to(self, key: Key) -> int:
        """Going down from a chunk of air: the y of the last chunk that is sure to be air too."""
        _, x, y, z = key
        ceiling = min(self._state.generator.ceiling(0, x, z), y)
        return max(self._edited_heights(x, z, ceiling, y), default=ceiling - 1) + 1

    def is_bedrock(self, key: Key) -> bool:
        if self._state.pristine.filling(key) is not Filling.GROUND:
            return False
        if (column := (key[1], key[3])) not in self._lowest_edits:
            heights = self._edited_heights(*column, -NOWHERE, NOWHERE)
            self._lowest_edits[column] = min(heights, default=NOWHERE)
        return key[2] < self._lowest_edits[column]

    def follow(self, change: Change) -> None:
        for key, changed in change.chunks.items():
            self._surveys.pop(key, None)
            if (survey := self._expected.get(key)) and survey.chunk is changed.after:
                self._keep(survey)
            if (column := (key[1], key[3])) in self._lowest_edits:
                self._lowest_edits[column] = min(key[2], self._lowest_edits[column])
        self._expected = {}

    def expect(self, trial: Trial) -> None:
        """Keep what is known of a trial's chunks, if the next change makes them real."""
        self._expected = trial.new_surveys

    def _edited_heights(self, x: int, z: int, bottom: int, top: int) -> list[int]:
        """The y of some edited chunks in part of a column, among them its lowest and highest."""
        box = (x, bottom, z), (x + 1, top, z + 1)
        edited = [*self._state.chunks.unsaved(0, *box), *self._state.database.column_ends(*box)]
        return [key[2] for key in edited]

    def _keep(self, survey: Survey) -> Survey:
        self._surveys[survey.key] = survey
        if len(self._surveys) > _MOST_SURVEYS:
            self._surveys.popitem(last=False)
        if survey.chunk.is_expanded:
            self._arrays[survey.key] = survey.chunk
            if len(self._arrays) > _MOST_ARRAYS:
                self._arrays.popitem(last=False)[1].compress()
        return survey
