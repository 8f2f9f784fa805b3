"""The smooth mesher, on random landscapes with cliffs, caves, heaps, builds, crowns and water."""

from collections import Counter
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import Box, Sphere
from engine.content.table import block_table
from engine.core.coords import OCTANTS, TOP_LEVEL
from engine.core.marks import CHANGED
from engine.jobs.executor import JobExecutor, WorkerConfig
from engine.jobs.messages import TileJob
from engine.meshing.blocky.indices import WHOLE_PLANTS, write_indices
from engine.meshing.blocky.vertices import OPAQUE, TRANSLUCENT
from engine.meshing.layouts import PACKED, SHIFT_STEPS, SHIFTED, SMOOTH
from engine.meshing.mesher import ChunkCells
from engine.meshing.registry import TerrainMeshers
from engine.meshing.smooth.indices import keep_facing
from engine.meshing.smooth.net import VERTEX
from tests.support.rig import Rig

TABLE = block_table()
MESHERS = TerrainMeshers(TABLE, "greedy")
GRASS, STONE, SAND, SNOW, BRICK, COBBLE, LOG, LEAVES, WATER = (
    TABLE[name].id
    for name in ["grass", "stone", "sand", "snow", "brick", "cobble", "log", "leaves", "water"]
)
X, Y, Z = np.indices((66, 66, 66)) - 0.5  # the middles of the cells of a padded tile
SEEDS = st.integers(0, 2**32)


class Land:
    """A padded tile of ground with the given heights, which may then be added to."""

    def __init__(self, heights):
        self.relief = np.array([heights, *np.gradient(heights)])
        self.looks = np.where(heights[:, None] >= Y, GRASS, 0).astype(np.uint16)
        self.marks = np.zeros(self.looks.shape, np.uint8)

    def put(self, where, look, by_player=False):
        self.marks[where & (self.looks != look)] = CHANGED * by_player
        self.looks[where] = look

    def mesh(self, level=0, mesher=MESHERS.smooth):
        chunks = []
        for octant in OCTANTS:
            x, y, z = (slice(32 * n, 32 * n + 34) for n in octant)
            relief, marks = self.relief[:, x, z].copy(), self.marks[x, y, z].copy()
            chunks.append(ChunkCells((level, *octant), self.looks[x, y, z], relief, marks))
        return mesher.mesh(chunks)


def ball(middle, radius):
    return (X - middle[0]) ** 2 + (Y - middle[1]) ** 2 + (Z - middle[2]) ** 2 < radius**2


def random_land(seed, generated=COBBLE):
    rng, x, z = np.random.default_rng(seed), X[:, 0], Z[:, 0]
    waves = sum(
        height
        * np.sin(x * rng.normal(0, 1 / length) + z * rng.normal(0, 1 / length) + rng.random() * 6)
        for height, length in ((6, 20), (rng.random() * 2, 5))
    )
    cliff = rng.choice([0, 9]) * np.tanh((x - 0.6 * z - rng.uniform(0, 30)) / 1.5)
    land = Land(32 + waves + cliff)
    land.put((land.looks != 0) & (Y + np.sin(X / 5) * 3 > 34), SNOW)
    land.put((land.looks == 0) & (rng.integers(22, 34) > Y), WATER)
    for look, by_player in (
        (0, False),
        (STONE, False),
        (0, True),
        (SAND, True),
        (LEAVES, False),
    ) * 2:
        land.put(ball(rng.normal(32, (12, 5, 12)), rng.uniform(1, 9)), look, by_player)
    for look, by_player in ((BRICK, True), (STONE, True), (LOG, True), (generated, False)):
        offsets = np.abs(np.stack([X, Y, Z], -1) - rng.normal(32, (10, 3, 10)))
        land.put((offsets < rng.uniform(1, 7, 3)).all(axis=-1), look, by_player)
    land.put(ball((32, 32, 32), 7) & (rng.random(X.shape) < 0.3), rng.choice([0, STONE, LEAVES]))
    return land


def quads_of(mesh, draw_pass=OPAQUE, skirts=False):
    """As VERTEX [quads, 4], in either layout."""
    raw = np.frombuffer(mesh.vertices, np.uint8).reshape(-1, mesh.layout.vertex_bytes)
    quads = np.pad(raw, ((0, 0), (0, VERTEX.itemsize - raw.shape[1]))).view(VERTEX).reshape(-1, 4)
    passes = np.indices(mesh.counts.shape)[1].ravel().repeat(mesh.counts.ravel())
    return quads[(passes == draw_pass) & ((quads["flags"][:, 0] >= 128) == skirts)]


def grid_of(quads):
    return np.stack([quads[axis] & 0x7F for axis in "xyz"], axis=-1).astype(int)


def points_of(quads):
    """In SHIFT_STEPS."""
    return grid_of(quads) * SHIFT_STEPS + np.stack([quads["d" + axis] for axis in "xyz"], axis=-1)


def open_edges(quads):
    """The ends of edges that no edge runs back along. Small edges may add up to a large one."""
    a, grid = points_of(quads), grid_of(quads)
    b, next_grid = np.roll(a, -1, axis=1), np.roll(grid, -1, axis=1)
    on_rim = ((grid == next_grid) & (grid % 64 == 0)).any(axis=-1)
    a, b = (ends[~on_rim & (a != b).any(axis=-1)] for ends in (a, b))
    way = (b - a) // np.gcd.reduce(b - a, axis=1, keepdims=True)
    way *= np.sign(way[np.arange(len(way)), (way != 0).argmax(axis=1)])[:, None]
    starts, ends = (Counter(map(tuple, np.hstack([each, way]).tolist())) for each in (a, b))
    return (starts - ends) + (ends - starts)


def normals_of(quads):
    points = points_of(quads) / SHIFT_STEPS
    normals = np.cross(points[:, 3] - points[:, 1], points[:, 2] - points[:, 0])
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)


def unit_faces(quads):
    """Each cube face that unshifted quads cover, with its paint."""
    assert not (points_of(quads) % SHIFT_STEPS).any()
    faces = set()
    for quad, grid in zip(quads[:, 0], grid_of(quads), strict=True):
        lo, size = grid.min(axis=0), np.maximum(np.ptp(grid, axis=0), 1)
        faces |= {(*(lo + each), quad["flags"] & 7, quad["paint"]) for each in np.ndindex(*size)}
    return faces


@settings(max_examples=8)
@given(SEEDS, st.sampled_from([3, 5, 7, 9]))
def test_the_surface_is_closed_within_chunks_and_across_them(seed, level):
    quads = quads_of(random_land(seed).mesh(level))
    assert not open_edges(quads)
    assert open_edges(np.delete(quads, np.abs(grid_of(quads) - 32).sum(axis=(1, 2)).argmin(), 0))


@settings(max_examples=6)
@given(SEEDS)
def test_builds_ruins_and_trunks_have_exactly_the_faces_of_cubes(seed):
    land = random_land(seed, generated=(COBBLE, LOG)[seed % 2])
    land.put((land.looks == STONE) & (land.marks == 0), GRASS)  # so all that is left is built
    smooth, cubes = quads_of(land.mesh()), quads_of(land.mesh(mesher=MESHERS.cubes))
    earth = [TABLE.texture_names.index(name) for name in ("grass", "snow", "sand")]
    crisp = unit_faces(smooth[(smooth["paint"][:, 0] >> 8) & SHIFTED == 0])
    assert crisp == unit_faces(cubes[~np.isin(cubes["paint"][:, 0] & 0xFF, earth)])


@pytest.mark.parametrize("slope", [0.1, 0.7, 2.0, 6.0])
def test_a_slope_has_no_steps(slope):
    land = Land(32.3 + slope * (0.8 * (X[:, 0] - 32) + 0.6 * (Z[:, 0] - 32)))
    quads = quads_of(land.mesh())
    x, y, z = points_of(quads)[(grid_of(quads) % 32 != 0).all(axis=-1)].T / SHIFT_STEPS
    off = (32.3 + slope * (0.8 * (x - 32) + 0.6 * (z - 32)) - y) / np.hypot(1, slope)
    assert np.abs(off).max() < 0.1
    assert slope > 3 or len(quads) < len(quads_of(land.mesh(mesher=MESHERS.cubes))) / 2


@pytest.mark.parametrize(("look", "middle"), [(SAND, 22), (0, 26)], ids=["heap", "pit"])
def test_heaps_and_pits_are_round(look, middle):
    land = Land(np.full((66, 66), 24.0))
    land.put(ball((30, middle, 35), 18), look, by_player=True)
    quads = quads_of(land.mesh())
    quads = quads[(np.abs(grid_of(quads)[..., 1] - 24) > 2).all(axis=1)]
    outward = (points_of(quads) / SHIFT_STEPS - (30, middle, 35)).mean(axis=1)
    radii = np.linalg.norm(outward, axis=1)
    aligned = (normals_of(quads) * outward).sum(axis=1) / radii * (1 if look else -1)
    assert np.abs(radii - 18).max() < 0.6 and aligned.mean() > 0.97  # cubes have 0.67


def test_a_snow_line_has_no_steps():
    land = Land(np.full((66, 66), 20.4))
    land.put((land.looks != 0) & (X > 0.5 * Z + 2.1), SNOW)
    quads = quads_of(land.mesh())
    snowy = quads["paint"][:, 0] & 0xFF == TABLE.texture_names.index("snow")
    snow, grass = (
        {*map(tuple, points_of(each).reshape(-1, 3))} for each in (quads[snowy], quads[~snowy])
    )
    x, _, z = np.array([*(snow & grass)]).T / SHIFT_STEPS
    assert (x - 0.5 * z).std() < 0.2  # cubes have 0.41


@pytest.mark.parametrize("slope", [0.04, 0.3, 1.5])
def test_a_placed_lake_at_any_height_reaches_its_smooth_bank(slope):
    land = Land(20 + slope * (np.hypot(X[:, 0] - 30, Z[:, 0] - 33) - 21))
    land.put((land.looks == 0) & (Y < 20), WATER, by_player=True)
    mesh, wet = land.mesh(), np.zeros((66, 66), bool)
    for corners in grid_of(quads_of(mesh, TRANSLUCENT)):
        assert (corners[:, 1] == 20).all()
        (x0, _, z0), (x1, _, z1) = corners.min(axis=0), corners.max(axis=0)
        wet[x0 + 1 : x1 + 1, z0 + 1 : z1 + 1] = True
    ground = quads_of(mesh)
    (x, _, z), heights = grid_of(ground).reshape(-1, 3).T, points_of(ground)[..., 1].ravel()
    highest = np.full((65, 65), np.nan)
    np.fmax.at(highest, (x, z), heights / SHIFT_STEPS)
    around = wet[1:, 1:].astype(int) + wet[1:, :-1] + wet[:-1, 1:] + wet[:-1, :-1]
    at_edge = highest[(around % 4 != 0) & ~np.isnan(highest)]
    assert len(at_edge) > 10 and at_edge.min() > 20 - 0.25


def test_far_crowns_are_round_with_few_quads_and_a_lone_leaf_cell_stays():
    land = Land(np.full((66, 66), -9.0))
    land.put(ball((30, 33, 31), 11), LEAVES)
    crown = quads_of(land.mesh(3))
    radii = np.linalg.norm(points_of(crown) / SHIFT_STEPS - (30, 33, 31), axis=-1)
    assert np.abs(radii - 11).max() < 1.2
    assert len(crown) < 0.7 * len(quads_of(land.mesh(3, MESHERS.cubes)))
    land.put(ball((30, 33, 31), 11), 0)
    land.put(ball((9.5, 20.5, 9.5), 0.5), LEAVES)
    blob = np.unique(points_of(quads_of(land.mesh(8))).reshape(-1, 3), axis=0) / SHIFT_STEPS
    low, high = np.split(blob[blob[:, 1].argsort()], 2)
    assert np.abs(blob.mean(axis=0) - (9.5, 20.5, 9.5)).max() < 0.5
    assert np.ptp(high[:, 0]) < np.ptp(low[:, 0]) > 0.8


def test_the_skirt_of_a_crown_has_no_slits():
    land = Land(np.full((66, 66), -9.0))
    land.put(ball((30, 15, 16), 11), LEAVES)
    skirts = quads_of(land.mesh(3), skirts=True)
    skirt = skirts[skirts["flags"][:, 0] & 7 == 0]  # of the western half
    ends = np.array([end[:3] for end in open_edges(skirt)]) / SHIFT_STEPS
    outline = Counter(map(tuple, ends.tolist()))
    assert len(skirt) > 8 and set(outline.values()) == {2} and len(outline) <= 2 * len(skirt) + 2


def test_far_trunks_reach_into_the_ground_and_cost_it_no_quads():
    land = Land(12.2 + 0.21 * X[:, 0] + 0.05 * Z[:, 0])
    bare = len(quads_of(land.mesh(5)))
    land.put((X % 9 == 4.5) & (Z % 11 == 5.5) & (Y > 11 + 0.21 * X) & (Y < 45), LOG)
    quads = quads_of(land.mesh(5))
    is_ground = (quads["paint"][:, 0] >> 8) & SHIFTED != 0
    assert is_ground.sum() == bare and not open_edges(quads[is_ground])
    sides = grid_of(quads[~is_ground & (quads["flags"][:, 0] & 6 != 2)])
    x, y, z = sides[sides[..., 1] < 32].T
    assert len(x) == 7 * 6 * 4 * 2 and (y < 12.2 + 0.21 * x + 0.05 * z).all()


@settings(max_examples=4)
@given(SEEDS, st.tuples(*[st.integers(-90, 150)] * 3))
def test_culling_keeps_just_the_quads_that_face_the_eye(seed, eye):
    mesh = random_land(seed).mesh(5)
    indices, words = np.empty(6 * mesh.quads, np.uint32), np.frombuffer(mesh.vertices, np.int16)
    listed = write_indices(mesh.counts, OPAQUE, 0xFF, 0, WHOLE_PLANTS, indices)
    before = indices[: 6 * listed : 6] // 4
    a, b, c, d = points_of(words.view(VERTEX).reshape(-1, 4)[before]).swapaxes(0, 1)
    to_eye = np.multiply(eye, SHIFT_STEPS) - a
    facing = [(np.cross(q - a, p - a) * to_eye).sum(axis=1) > 0 for p, q in ((b, c), (c, d))]
    kept = keep_facing(words, eye, eye, listed, indices)
    assert (indices[: 6 * kept : 6] // 4).tolist() == before[facing[0] | facing[1]].tolist()
    assert 0 < kept < listed


def test_a_change_of_surface_reaches_every_tile_even_in_mid_job(world):
    every_level = list(range(TOP_LEVEL + 1))

    def smooth_levels():
        rig.settle()
        shown = [handle for handle in rig.handles if handle["shown"]]
        layouts = {(each["key"][0], each["mesh"].layout) for each in shown}
        assert sorted(level for level, _ in layouts) == every_level
        return sorted(level for level, layout in layouts if layout == SMOOTH)

    with closing(Rig(world, loads_voxels=False)) as rig:
        rig.here.position, tiles = (5, 20, 5), rig.streamer.tiles
        assert smooth_levels() == []
        tiles.set_surface("smooth")
        rig.frame()
        assert rig.running
        tiles.set_surface("auto")
        assert smooth_levels() == every_level[3:]
        tiles.set_surface("smooth")
        assert smooth_levels() == every_level


def test_neither_cache_gives_a_mesh_of_another_surface(world):
    world.fill(Sphere((30, -30, 30), 9), "air")
    world.fill(Box((0, -9, 0), (9, 0, 9)), "brick")
    world.flush()
    config = WorkerConfig(world._state.folder, world._state.terrain, writes_cache=True)
    with closing(JobExecutor(config)) as worker:
        made, again = (
            [worker.run(TileJob((0, 0, -1, 0), stale=1, surface=s)) for s in ("cubes", "smooth")]
            for _ in range(2)
        )
    assert [result.mesh.layout for result in made + again] == [PACKED, SMOOTH] * 2
    assert [result.counters for result in again] == [{"meshes from cache": 1}] * 2
    assert [each.mesh.vertices for each in made] == [each.mesh.vertices for each in again]
