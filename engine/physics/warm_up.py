"""Loads the kernels that physics needs, so that no edit waits for a compiler."""

import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np

from engine.content.table import LEAVES, LOOSE, PLANT, RIGID, block_table
from engine.core.coords import CHUNK
from engine.core.voxel import AIR, CHUNK_SHAPE
from engine.editing.modes import Edit, Fill
from engine.editing.shapes import Box
from engine.meshing.blocky.indices import CellMask, keep_outside
from engine.physics import damage, grains, rows, starts
from engine.physics.budgets import PhysicsBudgets
from engine.physics.fire import embers, heat
from engine.physics.fire.rules import rules as fire_rules
from engine.physics.fire.turn import new_turn
from engine.physics.landing import land
from engine.physics.lifting import split
from engine.physics.looks import shrunk
from engine.physics.obstacles import fill_turned_box
from engine.physics.piece import measure
from engine.physics.pool import new_pool
from engine.physics.rows import SEED
from engine.physics.simulation import Physics
from engine.physics.surveys import Isolated, Trial
from engine.physics.waking import after_losses
from engine.physics.water import edits, transfer
from engine.physics.water.currents import moving_surface
from engine.physics.water.patches import PATCH
from engine.physics.water.surface import mesh_water
from engine.physics.work import finish
from engine.state.world_state import WorldState
from engine.storage.chunk import Chunk
from engine.storage.folder import create_folder
from engine.terrain.materials import STONE
from engine.terrain.registry import new_terrain

_KEY = (0, 0, 0, 0)


def _sample() -> np.ndarray:
    """A floor with a rod standing on it, and a voxel of each other role."""
    roles, voxels = block_table().roles, np.zeros(CHUNK_SHAPE, np.uint32)
    voxels[:, 0] = voxels[9, :9, 9] = (roles == RIGID).argmax()
    voxels[1:4, 1, 1] = [(roles == role).argmax() for role in (LOOSE, LEAVES, PLANT)]
    return voxels


def load_waking_kernels() -> None:
    """Those that an edit needs."""
    trial, cut = Trial(Isolated({_KEY: Chunk(_sample())})), _sample()
    cut[9, 4, 9] = 0
    trial.put(_KEY, cut)
    after_losses(trial, [_KEY], np.zeros(0, SEED), 8)


def load_moving_kernels() -> None:
    world, voxels = Trial(Isolated({_KEY: Chunk(_sample())})), _sample()
    voxels[9, 4, 9] = 0
    piece = finish(measure(finish(split({_KEY: Chunk(voxels)}, 8))[0]))
    assert piece
    finish(land(world, piece, starts.where_it_stood(piece), force=True))
    finish(damage.strike(world, [_KEY], damage.blow_of_blast(np.zeros(3), CHUNK), 2))
    fill_turned_box(np.zeros(3), np.eye(3), np.zeros(3), np.zeros((2, 3), np.int64), voxels.copy())
    shrunk({_KEY: Chunk(voxels)}, _KEY, 1)
    mask = CellMask(np.zeros((1, 1, 1), bool), (0, 0, 0), 1.0)
    keep_outside(np.frombuffer(b"", np.uint8), mask, 0, np.empty(0, np.uint32))
    pool, nobody = new_pool(1), np.zeros((0, 27), np.int64)
    grains.move_grains(pool, grains.rules(), nobody, np.zeros(0, np.int64))
    grains.wake_around(pool, block_table().roles, nobody)


def load_fire_kernels() -> None:
    turn = new_turn(new_pool(1), fire_rules())
    embers.crumble(turn, embers.new_search(), embers.burn_down(turn, 0, True))
    heat.spread_heat(turn, 0)


def load_water_kernels() -> None:
    """By letting some water fall in a world of its own, and filling and draining a hollow."""
    # No drop below is left without room, so nothing there loads this one.
    transfer.push_aside(np.zeros(0, PATCH), np.zeros(1, rows.DROP)[0], 0.0)
    with tempfile.TemporaryDirectory() as scratch:
        create_folder(folder := Path(scratch, "world"), new_terrain(0, "flat"))
        with closing(WorldState(folder)) as state:
            physics = Physics(state, PhysicsBudgets())
            physics.switch(True)
            state.apply(Edit(Box((0, -4, 0), (8, 0, 8)), Fill(AIR)))
            edits.fill(physics, (0, -4, 0), -3)
            state.apply(Edit(Box((0, -4, 0), (2, 0, 2)), Fill(STONE)))
            physics.simulate(0.1)
            state.apply(Edit(Box((4, -4, 4), (6, 0, 6)), Fill(STONE)))
            physics.simulate(0.1)
            with physics.synced() as moving:
                moving.water.wet_voxels((0, 0, -1, 0))
            names = rows.SHEETS, rows.STREAMS, rows.DROPS
            sheets, streams, drops = (rows.unpack_table(name, state.motion) for name in names)
            moving_surface(sheets, (0, 0, 0))
            physics.simulate(3)
            mesh_water(sheets, streams, drops, (0, 0, 0))


def load_all_kernels() -> None:
    for load in (load_waking_kernels, load_moving_kernels, load_water_kernels, load_fire_kernels):
        load()
