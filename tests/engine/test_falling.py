"""What falls, where it ends up, and what does not fall."""

import math

import numpy as np
import pytest

from engine import Box, Sphere, World
from engine.content.table import LEAVES
from engine.core.quaternions import matrix_of
from engine.editing.modes import Blast, Edit
from engine.editing.profiles import Primitive, Ragged, Round
from engine.physics import starts
from engine.physics.budgets import PhysicsBudgets
from engine.physics.landing import land
from engine.physics.piece import measure
from engine.physics.simulation import Physics
from engine.physics.surveys import Isolated, Trial
from engine.physics.work import finish
from engine.storage.chunk import Chunk
from tests.support.voxels import grounded, materials, number, places, reached

POST = Box((0, 0, 0), (2, 40, 2))


def drop(world, shape, material, post=POST):
    world.physics = False
    world.fill(post, "metal")
    world.fill(shape, material)
    world.physics = True
    world.fill(post, "air")
    assert world.simulate(30)


def pieces_made(world):
    return world._physics._moving.pieces_made


def test_a_cut_post_topples_and_undo_stands_it_up_exactly(world):
    world.fill(Box((0, 0, 0), (10, 200, 10)), "log")
    before = world.extract((-200, -2, -200), (200, 210, 200))
    world.physics = True
    world.fill(Box((0, 20, 0), (10, 30, 10)), "air")
    assert world.simulate(30)
    logs = places(world, "log")
    assert logs[:, 1].max() < 35 and len(logs) == pytest.approx(19_000, rel=0.05)
    assert world.undo() and (world.extract((-200, -2, -200), (200, 210, 200)) == before).all()
    assert world.simulate(1) and world.redo() and (places(world, "log") == logs).all()


@pytest.mark.parametrize("seed", range(12))
def test_only_what_an_edit_cuts_off_falls_and_nothing_is_lost_or_left_hanging(world, seed):
    random, lo, hi = np.random.default_rng(seed), (-110, -1, -110), (110, 75, 110)

    def beam(thickness):
        corner, size = (
            random.integers((-20, -8, -20), (14, 45, 14)),
            random.integers(1, thickness, 3),
        )
        size[random.integers(3)] = random.integers(15, 28)
        return Box(np.maximum(corner, (-99, 0, -99)), np.maximum(corner + size, (-99, 1, -99)))

    for _ in range(45):
        world.fill(beam(7), random.choice(["planks", "metal", "#3366aa"]))
    before, height = world.extract(lo, hi), random.integers(2, 14)
    cuts = [Box((-30, height, -30), (random.integers(5, 50), height + 2, 50)), beam(16)]
    never_held = (before["material"] != 0) & ~grounded(before["material"] != 0)
    world.physics = True
    for cut in cuts:
        world.fill(cut, "air")
    cut = materials(world, lo, hi)
    stays = grounded(cut != 0) | (never_held & (cut != 0))
    falling = np.count_nonzero(cut[~stays])
    assert world.simulate(60)
    after = materials(world, lo, hi)
    assert (after[stays] == cut[stays]).all() and (falling == 0) == (after == cut).all()
    assert np.count_nonzero(after[~stays]) == pytest.approx(falling, rel=0.05)
    assert (reached(after != 0, stays) == (after != 0)).all()
    while (world.extract(lo, hi) != before).any() and cuts.pop():
        world.undo()
    assert (world.extract(lo, hi) == before).all() and world.simulate(0)


def test_a_build_in_the_sky_can_be_carved_and_added_to(world):
    world.physics = True
    world.fill(Box((0, 50, 0), (60, 54, 8)), "planks")
    world.fill(Box((28, 50, 0), (32, 54, 8)), "air")
    world.fill(Box((0, 40, 0), (8, 50, 8)), "sand")
    assert world.simulate(10) and set(places(world, "planks")[:, 1]) == {50, 51, 52, 53}
    assert places(world, "sand")[:, 1].max() < 10


def test_a_roof_stands_on_its_last_post_and_on_a_corner(world):
    for post in (Box((-1, 0, -1), (0, 32, 0)), Box((39, 0, 39), (40, 32, 40))):
        world.fill(post, "log")
    world.fill(Box((0, 32, 0), (40, 35, 40)), "planks")
    world.physics = True
    world.fill(Box((39, 0, 39), (40, 32, 40)), "air")
    assert world.simulate(0)
    world.fill(Box((-1, 0, -1), (0, 32, 0)), "air")
    assert world.simulate(10) and world.surface(20, 20) == 3


def test_what_is_cut_twice_before_it_falls_comes_down_in_both_parts(world):
    world.fill(Box((0, 0, 0), (4, 120, 4)), "log")
    world.physics = True
    for y in (10, 70, 11):
        world.fill(Box((0, y, 0), (4, y + 3, 4)), "air")
    assert world.simulate(20) and places(world, "log")[:, 1].max() < 20


def test_a_piece_that_lands_square_keeps_all_four_bytes_of_every_voxel(world):
    world.fill(Box((-9, 40, -12), (11, 48, 14)), "#123456")
    world.fill(Box((-3, 41, -3), (5, 48, 9)), "planks")
    voxels = world.extract((-9, 40, -12), (11, 48, 14))
    voxels["stress"][::2], voxels["temperature"][:, 3] = 7, 9
    world.infuse((-9, 40, -12), voxels)
    drop(world, Box((0, 0, 0), (0, 0, 0)), "air")
    assert (world.extract((-9, 0, -12), (11, 8, 14)) == voxels).all() and world.surface(0, 0) == 8


def laid_down(voxels, seed, rotation=None):
    """As it lands, in any pose, in a world that has only a floor."""
    piece = finish(measure({(0, 0, 1, 0): Chunk(voxels)}))
    pose = starts.where_it_stood(piece)
    pose["rotation"] = np.random.default_rng(seed).normal(size=4) if rotation is None else rotation
    floor = {
        (0, x, -1, z): Chunk(np.full((32,) * 3, 3, np.uint32))
        for x in (-1, 0, 1)
        for z in (-1, 0, 1)
    }
    trial = Trial(Isolated(floor))
    assert finish(land(trial, piece, pose, force=True))
    return trial.box((-32, 0, -32), (64, 80, 64)) != 0, matrix_of(pose["rotation"])


@pytest.mark.parametrize("seed", range(10))
def test_thin_things_land_at_any_angle_with_their_volume_and_no_holes(seed):
    shell, rod = np.zeros((2, 32, 32, 32), np.uint32)
    shell[2:26, 2:26, 2:20] = rod[0:31, 9, 9] = rod[0:31, 9, 19] = rod[0:31:6, 9, 9:19] = 20
    shell[3:25, 3:25, 3:19] = 0
    at_45 = (math.cos(math.pi / 8), math.sin(math.pi / 8), 0, 0) if seed == 0 else None
    (box, _), (ladder, _) = laid_down(shell, seed, at_45), laid_down(rod, seed, at_45)
    for before, after in ((shell, box), (rod, ladder)):
        assert after.sum() == pytest.approx(np.count_nonzero(before), rel=0.05)
        assert (grounded(after) == after).all()
    box = np.pad(box[8:88, :52, 8:88], 1)
    assert (~box & ~grounded(~box, corners=False)).sum() > 0.9 * 22 * 22 * 16, "air gets in"


def test_a_piece_never_replaces_a_build(world):
    for x in range(-20, 20, 5):
        world.fill(Box((x, 0, -20), (x + 2, 10 + x % 7, 20)), "metal")
    built = materials(world, (-60, 0, -60), (60, 60, 60)) != 0
    built[60:62, :, 60:62] = False
    drop(world, Sphere((1, 49, 1), 10), "planks")
    assert (materials(world, (-60, 0, -60), (60, 60, 60))[built] == number("metal")).all()
    assert len(places(world, "planks")) == pytest.approx(4169, rel=0.05)


def test_a_lump_of_ground_falls_with_its_plants_and_a_plant_goes_when_it_is_undermined(world):
    for x in (5, 70):
        world.fill(Box((x, 0, 5), (x + 1, 9, 6)), "poppy")
    world.fill(Box((-10, -60, -10), (30, -50, 30)), "air")
    world.physics = True
    world.fill(Box((70, -1, 5), (71, 0, 6)), "air")
    ring = np.ones((40, 50, 40), bool)
    ring[5:-5, :, 5:-5] = False
    world.stamp((-10, -50, -10), ring, "air")
    assert world.simulate(10) and world.surface(5, 6) == -10
    assert places(world, "poppy").tolist() == [[5, y, 5] for y in range(-10, -1)]


def two_trees(world):
    for x, leaves in ((0, "leaves"), (76, "needles")):
        world.fill(Sphere((x, 90, 0), 40), leaves)
        world.fill(Box((x - 3, 0, -3), (x + 3, 100, 3)), "log")
    return len(places(world, "leaves")), places(world, "needles")


def test_of_two_crowns_that_touch_each_keeps_its_own_leaves(world):
    leaves, needles = two_trees(world)
    world.physics = True
    world._physics.focus = (100, 80, 0)
    world.fill(Box((-3, 10, -3), (3, 14, 3)), "air")
    assert world.simulate(30)
    fallen, standing = places(world, "leaves"), places(world, "needles", lo=(20, 0, -99))
    assert len(fallen) == pytest.approx(leaves, rel=0.05) and np.median(fallen[:, 1]) < 50
    assert len(standing) == pytest.approx(len(needles), rel=0.01)
    assert standing.mean(axis=0) == pytest.approx(needles.mean(axis=0), abs=1)


def test_leaves_fall_when_all_their_wood_is_dug_away(world):
    world.fill(Sphere((0, 70, 0), 14), "leaves")
    drop(world, Box((0, 0, 0), (0, 0, 0)), "air", post=Box((0, 0, 0), (2, 70, 2)))
    assert places(world, "leaves")[:, 1].max() < 32


def test_a_conifer_in_an_oaks_crown_leaves_no_needles_in_the_sky(tmp_path):
    x, y, z = 85_687, 1701, -71_845
    lo, hi = (x - 150, y + 290, z - 150), (x + 150, y + 560, z + 150)
    with World.create(tmp_path, 1) as world:
        before, world.physics = materials(world, lo, hi), True
        world.fill(Box((x - 25, y + 25, z - 25), (x + 25, y + 75, z + 25)), "air")
        assert world.simulate(40)
        after = materials(world, lo, hi)
    assert (before == number("needles")).sum() > 100_000 > 500 > (after == number("needles")).sum()


def test_a_generated_tree_is_felled_leaves_and_all(tmp_path):
    (x, y, z), wood = (79338, 425, -71723), number("birch")
    lo, hi = (x - 200, y + 30, z - 200), (x + 200, y + 480, z + 200)
    with World.create(tmp_path, 1) as world:
        world.physics, before = True, materials(world, lo, hi)
        world.fill(Box((x - 15, y + 35, z - 15), (x + 15, y + 45, z + 15)), "air")
        assert not world.simulate(0.1)
        ((tree,), _), gone = world._physics.placed, before != materials(world, lo, hi)
        assert (
            tree.volume(LEAVES) > 2e6
            and gone[170:230, 15:][before[170:230, 15:, :] == wood].mean() > 0.9
        )
        assert world.simulate(30) and world.surface(x, z) < y + 150
        assert world.undo() and (materials(world, lo, hi) == before).all()


@pytest.mark.parametrize(
    ("material", "height", "breaks"),
    [("glass", 40, True), ("brick", 30, False), ("brick", 200, True), ("planks", 200, False)],
)
def test_a_fall_breaks_what_is_weak_and_loses_none_of_it(world, material, height, breaks):
    slab = Box((-25, height, -25), (25, height + 4, 25))
    drop(world, slab, material, Box((0, 0, 0), (2, height, 2)))
    assert (pieces_made(world) > 4) if breaks else (pieces_made(world) == 1)
    assert len(places(world, material, (-400, 0, -400), (400, 30, 400))) == pytest.approx(
        10_000, rel=0.05
    )


def test_stress_adds_up_until_a_voxel_breaks(world):
    slab, post = Box((-25, 80, -25), (25, 84, 25)), Box((0, 0, 0), (2, 80, 2))
    drop(world, slab, "brick", post)
    landed = world.extract((-25, 0, -25), (25, 4, 25))
    assert pieces_made(world) == 1 and landed["stress"].max() > 70
    world.fill(Box((-25, 0, -25), (25, 4, 25)), "air")
    world.infuse(slab.lo, landed)
    drop(world, Box((0, 0, 0), (0, 0, 0)), "air", post)
    assert pieces_made(world) > 4


def test_a_weight_goes_through_a_glass_roof(world):
    world.fill(Box((-40, 0, -40), (40, 30, 40)), "metal")
    world.fill(Box((-38, 0, -38), (38, 30, 38)), "air")
    world.fill(Box((-38, 29, -38), (38, 30, 38)), "glass")
    drop(world, Box((-6, 120, -6), (8, 134, 8)), "log", Box((0, 30, 0), (2, 120, 2)))
    assert places(world, "log")[:, 1].min() < 5 and places(world, "glass")[:, 1].min() == 0


def test_a_blast_digs_and_with_physics_on_throws_the_wall_around_it(world):
    world.fill(wall := Box((-70, 0, 0), (70, 100, 6)), "brick")
    blast, around = Edit(Sphere((0, 40, 3), 15), Blast()), ((-500, 0, -500), (500, 100, 500))
    world._state.apply(blast)
    dug = len(places(world, "brick"))
    assert dug < math.prod(np.subtract(wall.hi, wall.lo)) and world.simulate(0) and world.undo()
    world.physics = True
    world._state.apply(blast)
    assert world.simulate(30)
    bricks = places(world, "brick", *around)
    assert len(bricks) == pytest.approx(dug, rel=0.01) and (abs(bricks[:, 2]) > 30).sum() > 1000


@pytest.mark.parametrize("seed", range(3))
def test_a_crater_is_ragged_and_stays_within_its_preview(world, seed):
    lo, hi = (-25, -60, -25), (25, -10, 25)
    dug = []
    for profile in (Round(), Ragged(seed)):
        world._state.apply(Edit(Primitive(lo, hi, profile), Blast()))
        dug.append(materials(world, lo, hi) == 0)
        world.undo()
    ball, crater = dug
    assert not (crater & ~ball).any() and 0.5 < crater.sum() / ball.sum() < 0.85
    assert crater[17:33, 17:33, 17:33].all()


def test_past_the_budgets_things_wait_or_stay_and_nothing_is_lost(world):
    world._physics = physics = Physics(world._state, PhysicsBudgets(pieces=3, piece_chunks=8))
    for x in range(-100, 100, 20):
        world.fill(Box((x, 0, 0), (x + 8, 18, 8)), "planks")
    world.fill(Box((-160, 0, 40), (160, 18, 42)), "metal")
    world.physics, most = True, 0
    world.fill(Box((-200, 0, 0), (200, 10, 50)), "air")
    while not world.simulate(0.1):
        most = max(most, len(physics.placed[0]))
    planks = places(world, "planks")
    assert (most, len(planks), planks[:, 1].max()) == (3, 5120, 7) and world.surface(0, 41) == 18


def test_the_player_is_told_only_when_an_edit_cuts_off_what_is_too_large_to_fall(world):
    world._physics = physics = Physics(world._state, PhysicsBudgets(piece_chunks=8))
    world.fill(Box((0, 0, 0), (4, 600, 4)), "metal")
    world.physics = True
    world.fill(Box((0, 10, 0), (2, 12, 4)), "air")
    assert not physics.left_hanging
    world.fill(Box((0, 10, 0), (4, 12, 4)), "air")
    assert physics.left_hanging and world.simulate(1) and world.surface(0, 0) == 600
    physics.left_hanging = False
    world.fill(Box((0, 20, 0), (2, 22, 4)), "air")
    assert not physics.left_hanging


def test_what_is_far_from_the_player_waits_and_a_script_reaches_it_all(world):
    for x in (0, 40_000_000):
        world.fill(Box((x, 0, 0), (x + 8, 28, 8)), "planks")
    world.physics = True
    world._physics.focus = (0, 0, 0)
    for x in (0, 40_000_000):
        world.fill(Box((x, 0, 0), (x + 8, 20, 8)), "air")
    assert not world.simulate(2) and (world.surface(1, 1), world.surface(40_000_001, 1)) == (8, 28)
    world._physics.focus = None
    assert world.simulate(2) and world.surface(40_000_001, 1) == 8


def test_a_thin_fast_piece_does_not_pass_through_a_thin_floor(world):
    world.fill(Box((-60, 20, -60), (60, 21, 60)), "metal")
    world.fill(Box((58, 0, 58), (60, 20, 60)), "metal")
    drop(world, Box((-3, 600, -3), (4, 601, 4)), "planks", Box((0, 21, 0), (1, 600, 1)))
    assert places(world, "planks")[:, 1].min() == 21
