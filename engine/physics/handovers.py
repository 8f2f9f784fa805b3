"""The jobs that move voxels between the world and pieces: lifting, breaking and landing.

Each works on a trial copy of the world, changes nothing, and returns the function that commits it.
A job can take many ticks, so its commit first checks that its piece has not been thrown or broken.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from engine.content.table import LEAVES, RIGID, WOOD
from engine.core.coords import Key, int3
from engine.physics import damage, rows, starts
from engine.physics.hits import Hit
from engine.physics.landing import land
from engine.physics.lifting import lift, lift_leaves, split
from engine.physics.moving import Moving, NewPieces
from engine.physics.piece import Piece, measure
from engine.physics.support import Hold, Support, joined_to, kind_of, part_at
from engine.physics.surveys import Isolated, Trial
from engine.physics.vegetation import orphaned_leaves
from engine.physics.work import Work

Handover = Work[Callable[[], None]]  # a job under way, whose result is its commit
Job = Callable[[Moving, Trial], Handover]  # calling it starts the job, or starts it again

_MOST_CHUNKS_READ = 200  # small things that were cut off together are lifted together, up to this
_MOST_FRAGMENTS = 28
_MOST_LANDINGS_PUT_OFF = 5


def lift_cut_off(moving: Moving, trial: Trial) -> Handover:
    """Make pieces of what the seeds mark, lowest first. What is held again by now stays."""
    most, tried = moving.budgets.piece_chunks, []
    new: NewPieces = []
    near = moving.seeds[moving.within_reach(moving.seeds["voxel"])]
    for seed in near[near["voxel"][:, 1].argsort(kind="stable")]:
        if len(new) >= moving.room or len(trial.read) > _MOST_CHUNKS_READ:
            break
        tried.append(seed)
        model, voxel = {}, int3(seed["voxel"])
        if seed["leaves"]:
            model = yield from lift_leaves(trial, voxel, most)
        elif (part := part_at(trial, voxel)) and kind_of(trial, part) == RIGID:
            hold = yield from Support(trial, most).hold_of(part)
            whole = (yield from joined_to(trial, part)) if hold is Hold.NONE else []
            model = (yield from lift(trial, whole, most)) if whole else {}
        if model and (piece := (yield from measure(model))):
            new.append((piece, starts.toppling(piece, moving.focus)))

    def commit() -> None:
        moving.seeds = moving.seeds[~np.isin(moving.seeds, np.array(tried, rows.SEED))]
        moving.hand_over(trial, new)
        moving.felled += [
            list(piece.model) for piece, _ in new if piece.volume(WOOD) and piece.volume(LEAVES)
        ]

    return commit


def shed_leaves(keys: list[Key], moving: Moving, trial: Trial) -> Handover:
    """Cut off the leaves that a tree has left hanging around the chunks where it stood."""
    voxels = yield from orphaned_leaves(moving.surveys, trial, keys, moving.budgets.piece_chunks)

    def commit() -> None:
        moving.cut_off_leaves(voxels)
        moving.publish(trial)

    return commit


def land_piece(number: int, moving: Moving, trial: Trial) -> Handover:
    """One that lies on another piece waits a while for that to land."""
    bodies = moving.bodies
    if (body := bodies.by_number.get(number)) is None:
        return lambda: None
    force = body.landings_put_off > _MOST_LANDINGS_PUT_OFF or not bodies.touches_another(number)
    landed = yield from land(trial, body.piece, bodies.pose_of(number).copy(), force, body.afloat)

    def commit() -> None:
        if bodies.by_number.get(number) is not body or not body.held:
            return
        if landed:
            moving.hand_over(trial, [], gone=number)
        else:
            body.landings_put_off += 1
            bodies.hold(number, False)

    return commit


def explode(moving: Moving, trial: Trial) -> Handover:
    blow = damage.blow_of_blast(moving.blasts[0]["center"], moving.blasts[0]["radius"])
    return _strike_world(blow, lambda _: moving.set_off_blast(), moving, trial)


def strikes_of(hit: Hit, moving: Moving) -> list[Job]:
    """The jobs that a hit calls for, if it is hard enough to do harm."""
    piece = moving.bodies.by_number[hit.number].piece
    jobs: list[Job] = []

    def break_through(new: NewPieces) -> None:
        """What a piece has broken does not stop it, and is carried along."""
        for _, pose in new:
            pose["velocity"] = -0.4 * hit.speed * hit.normal
        if new and hit.number in moving.bodies.by_number:
            kept = 0.8 * piece.mass / (piece.mass + sum(each.mass for each, _ in new))
            moving.bodies.set_velocity(
                hit.number, kept * hit.before["velocity"], kept * hit.before["spin"]
            )

    if blow := damage.blow_to_world(moving.surveys, piece, hit):
        jobs.append(partial(_strike_world, blow, break_through))
    if blow := damage.blow_to_piece(piece, hit):
        jobs.append(partial(_strike_piece, hit, blow))
    return jobs


def _strike_world(
    blow: damage.Blow, then: Callable[[NewPieces], None], moving: Moving, trial: Trial
) -> Handover:
    keys = blow.chunks() if moving.room > 0 else []
    shares = yield from damage.strike(trial, keys, blow, min(moving.room, _MOST_FRAGMENTS))
    new = [(piece, starts.where_it_stood(piece)) for piece in (yield from _pieces(shares, moving))]

    def commit() -> None:
        then(new)
        moving.note_losses(trial, list(trial.changes) if new else [])
        moving.hand_over(trial, new)

    return commit


def _strike_piece(hit: Hit, blow: damage.Blow, moving: Moving, world: Trial) -> Handover:
    """It either breaks into fragments, or stays whole with the stress that it has taken."""
    bodies, number = moving.bodies, hit.number
    if (body := bodies.by_number.get(number)) is None or moving.room < 2:
        return lambda: None
    trial = Trial(Isolated(model := body.piece.model))
    shares = yield from damage.strike(trial, model, blow, min(moving.room, _MOST_FRAGMENTS))
    rest = {key: trial.at(key).chunk for key in model if trial.at(key).roles}
    pieces = (yield from _pieces([*shares, rest], moving)) if shares else []

    def commit() -> None:
        if bodies.by_number.get(number) is not body or not trial.changes:
            return
        if len(pieces) > 1:
            new = [
                (piece, starts.broken_from(piece, bodies.pose_of(number), hit)) for piece in pieces
            ]
            moving.hand_over(world, new, gone=number)
        elif not shares:
            body.piece = replace(body.piece, model=rest)
            moving.publish(world, {rows.piece_row(number): rows.pack_model(rest)})

    return commit


def _pieces(models: list[rows.Model], moving: Moving) -> Work[list[Piece]]:
    pieces = []
    for model in models:
        for whole in (yield from split(model, moving.budgets.piece_chunks)):
            if piece := (yield from measure(whole)):
                pieces.append(piece)
    return pieces
