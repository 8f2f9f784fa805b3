"""What follows when the world loses voxels: plants go, and some things are cut off."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, partial

import numpy as np

from engine.content.table import RIGID, WOOD, block_table
from engine.core.coords import CHUNK, Int3, Key, int3
from engine.core.voxel import AIR, CHUNK_SHAPE, LANDSCAPED, Array
from engine.physics.foliage import leaves_of
from engine.physics.parts import DIRECTIONS, move_voxels
from engine.physics.rows import new_seeds
from engine.physics.support import (
    Hold,
    Part,
    Support,
    joined_to,
    kind_of,
    loads,
    part_at,
    voxel_of,
    voxels_in,
)
from engine.physics.surveys import Space, Surveys, Trial, beside, key_of
from engine.physics.vegetation import stray_leaves, uproot_plants
from engine.physics.work import finish
from engine.state.change import ChangeKind

_LARGEST_PEBBLE = 4000  # voxels
_LITTER_SEARCH_CHUNKS = 64  # how far a pebble's support is searched for


def after_losses(
    trial: Trial, keys: list[Key], seeds: Array, most_chunks: int, strays: bool = True
) -> Array:
    """The seeds of all that waits to fall, now that these chunks have changed. Uproots plants.

    Without `strays`, leaves that have lost their hold are the caller's to find.
    """
    keys = [key for key in keys if _may_have_lost(trial, key)]
    waiting: dict[Key, list[Int3]] = defaultdict(list)
    for voxel in map(int3, seeds["voxel"][seeds["leaves"] == 0].tolist()):
        waiting[key_of(voxel)].append(voxel)
    rigid = new_seeds(_cut_off(trial, keys, most_chunks, waiting), leaves=False)
    leaves = new_seeds(stray_leaves(trial, keys, most_chunks) if strays else [], leaves=True)
    uproot_plants(trial, keys)
    return np.concatenate([still_waiting(trial, seeds), rigid, leaves])


def clear_litter(trial: Trial) -> None:
    """With physics off, remove the plants and pebbles whose ground a trial has dug away."""
    keys = [key for key in list(trial.changes) if _may_have_lost(trial, key)]
    world = trial.base
    assert isinstance(world, Surveys)
    for voxel in _cut_off(trial, keys, _LITTER_SEARCH_CHUNKS, {}):
        if not (start := part_at(trial, voxel)):
            continue
        whole = finish(joined_to(trial, start))
        if voxels_in(trial, whole) > _LARGEST_PEBBLE:
            continue
        left: dict[Key, Array] = {}
        for key, label in whole:
            taken, survey = np.zeros(CHUNK_SHAPE, np.uint32), trial.at(key)
            move_voxels(
                survey.parts.rows([label]), left.setdefault(key, survey.voxels.copy()), taken
            )
            generated = world.generated(key).words(key)
            if ((taken != AIR) & (taken != generated) & (taken >> 8 != LANDSCAPED)).any():
                break  # somebody made it
        else:
            for key, voxels in left.items():
                trial.put(key, voxels)
    uproot_plants(trial, keys)


def still_waiting(trial: Trial, seeds: Array) -> Array:
    """Those seeds whose voxel is still there."""
    kept = np.ones(len(seeds), bool)
    for n, voxel in enumerate(map(int3, seeds["voxel"].tolist())):
        if key_of(voxel) in trial.changes and not seeds["leaves"][n]:
            kept[n] = bool((part := part_at(trial, voxel)) and kind_of(trial, part) == RIGID)
    return seeds[kept]


def _may_have_lost(trial: Trial, key: Key) -> bool:
    """False if a chunk cannot have lost a voxel, as inside a large fill, which spares a search."""
    changed = trial.changes[key]
    if changed.kind == ChangeKind.DATA:
        return False
    after = changed.after
    if after.is_uniform and block_table().roles[after.words(key).item(0) & 0xFF] & RIGID:
        return False
    return trial.base.at(key).roles != 0


def _cut_off(
    trial: Trial, keys: list[Key], most_chunks: int, waiting: Mapping[Key, list[Int3]]
) -> list[Int3]:
    """One voxel of each connected rigid lump that was held before a trial, and is not held in it.

    `waiting` are voxels of lumps that were cut off earlier and are yet to fall. They count as
    having been held, so that what is cut off from them falls too.
    """
    before, after = Support(trial.base, most_chunks, waiting), Support(trial, most_chunks)
    suspects = list(dict.fromkeys(part for key in keys for part in _suspects(trial, key)))
    was_propped = cache(partial(_is_propped, trial.base, most_chunks))
    seen, found = set(), []
    for suspect in suspects:
        if suspect in seen:
            continue
        hold = finish(after.hold_of(suspect))
        if hold is Hold.TOO_LARGE and not trial.left_hanging:
            trial.left_hanging = _any_stood(before, _origins(trial, suspect))
        if hold is not Hold.NONE:
            continue
        seen.update(whole := finish(joined_to(trial, suspect)))
        suspects += [load for part in whole for load in loads(trial, part) if load not in seen]
        origins = [origin for part in whole for origin in _origins(trial, part)]
        if kind_of(trial, suspect) != RIGID or not origins:
            continue  # sand finds its own way down
        if _any_stood(before, origins) or (  # or else it was sawn off a tree that lies on its crown
            before.known[origins[0]] is Hold.NONE
            and was_propped(min(finish(joined_to(trial.base, origins[0]))))
            and not _is_propped(trial, most_chunks, suspect)
        ):
            found.append(voxel_of(trial, suspect))
    return found


def _any_stood(support: Support, parts: list[Part]) -> bool:
    return any(finish(support.hold_of(part)) is Hold.GROUND for part in parts)


def _is_propped(space: Space, most_chunks: int, part: Part) -> bool:
    """Whether a part is of a felled tree that lies on its crown, with no wood on the ground."""
    whole = finish(joined_to(space, part))
    if not any(space.at(key).roles & WOOD for key, _ in whole):
        return False
    return finish(leaves_of(space, whole, most_chunks))[1].shared


def _origins(trial: Trial, part: Part) -> list[Part]:
    """The parts that a part's voxels belonged to before."""
    if part.key not in trial.changes:
        return [part]
    origins, _ = trial.at(part.key).compared_with(trial.base.at(part.key))
    return [Part(part.key, label) for label in origins.get(part.label, ())]


def _suspects(trial: Trial, key: Key) -> Iterator[Part]:
    """The parts that a chunk's lost voxels may have been holding."""
    old, new, changed = trial.base.at(key), trial.at(key), trial.changes[key]
    if not (shrunk := new.compared_with(old)[1]):
        return
    for direction, toward in enumerate(DIRECTIONS):
        ends = zip(toward, changed.lo, changed.hi, strict=True)
        reached = all(not way or (hi == CHUNK if way > 0 else lo == 0) for way, lo, hi in ends)
        if reached and any((old.parts.borders[label] >> direction) & 1 for label in shrunk):
            other, back = beside(key, direction), len(DIRECTIONS) - 1 - direction
            if trial.is_bedrock(other):
                continue
            for label, borders in enumerate(trial.at(other).parts.borders):
                if (borders >> back) & 1:
                    yield Part(other, label)
