import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.content.table import block_table
from engine.core.coords import OCTANTS
from engine.core.rotations import NORMALS, ROTATIONS
from engine.meshing import registry
from engine.meshing.blocky.indices import WHOLE_PLANTS, keep_facing, write_indices
from engine.meshing.blocky.quads import SHAPE_PART, STRIDES
from engine.meshing.blocky.vertices import CUTOUT, OPAQUE, TRANSLUCENT
from engine.meshing.layouts import Attribute, VertexLayout
from engine.meshing.mesher import ChunkCells, Mesher
from engine.terrain.hills_v1.hills import Hills

TABLE = block_table()
MESHERS = {method: registry.make_mesher(TABLE, method) for method in ("greedy", "culled")}
STONE, GLASS, TUFT, WEDGE, WATER, LEAVES = (
    TABLE[name].id for name in ("stone", "glass", "tuft", "wedge", "water", "leaves")
)
LOOKS = [
    0,
    0,
    STONE,
    GLASS,
    TUFT,
    WEDGE,
    WEDGE | 9 << 8,
    WATER,
    LEAVES,
    20 | 3 << 8,
    160,
    160 | 1 << 8,
    224,
    224 | 1 << 8,
]


def quads_of(cells, method, occlusion=False):
    MESHERS[method].load(cells)
    return MESHERS[method].visible_quads(occlusion).copy()


def faces_of(cells, method, occlusion=False):
    """Every single face that the cubes' quads cover, sorted, as (cell, face, look, shade)."""
    faces = []
    for cell, look, face, width, height, shade in quads_of(cells, method, occlusion).tolist():
        for row, column in (
            itertools.product(range(height), range(width)) if face != SHAPE_PART else ()
        ):
            faces.append(
                (
                    cell + row * int(STRIDES[face, 1]) + column * int(STRIDES[face, 2]),
                    face,
                    look,
                    shade,
                )
            )
    return sorted(faces)


def random_cells(seed, shape):
    random, cells = np.random.default_rng(seed), np.zeros(shape, np.uint16)
    for _ in range(random.integers(1, 30)):
        lo = random.integers(-4, shape)
        box = tuple(
            slice(max(a, 0), max(a + size, 0))
            for a, size in zip(lo, random.integers(1, 40, 3), strict=True)
        )
        speckled = random.random() < 0.2 and cells[box].size < 2000
        cells[box] = random.choice(LOOKS, cells[box].shape if speckled else None)
    return cells


@given(st.integers(0, 2**32), st.booleans())
def test_both_meshers_cover_the_same_faces_once(seed, occlusion):
    cells = random_cells(seed, (34, 34, 34))
    assert faces_of(cells, "greedy", occlusion) == faces_of(cells, "culled", occlusion)


@given(st.integers(0, 2**32), st.sampled_from(list(MESHERS)))
def test_faces_across_chunk_borders_are_those_of_the_whole(seed, method):
    solid = np.pad(random_cells(seed, (64, 32, 64)) % 3 == 1, 1)
    cells, found = solid * np.uint16(STONE), set()
    for x, z in itertools.product((0, 32), repeat=2):
        for cell, face, *_ in faces_of(cells[x : x + 34, :, z : z + 34], method):
            found.add((cell // 34**2 + x, cell // 34 % 34, cell % 34 + z, face))
    exposed = (solid & ~np.roll(solid, -normal, (0, 1, 2)) for normal in NORMALS)
    assert found == {
        (*cell, face) for face, mask in enumerate(exposed) for cell in np.argwhere(mask).tolist()
    }


def test_a_slab_merges_into_six_quads():
    cells = np.zeros((34, 34, 34), np.uint16)
    cells[1:33, 5:9, 1:33] = STONE
    assert len(quads_of(cells, "greedy")) == 6


def test_the_worst_chunk_fits():
    cells = np.where(np.indices((34, 34, 34)).sum(axis=0) % 2, GLASS, LEAVES).astype(np.uint16)
    assert (
        MESHERS["greedy"].mesh([ChunkCells((0, 0, 0, 0), cells, np.zeros((3, 34, 34)))]).quads
        == 6 * 32**3
    )


@pytest.mark.parametrize("method", MESHERS)
@pytest.mark.parametrize(
    ("block", "neighbour", "hidden"),
    [
        (GLASS, GLASS, True),
        (STONE, GLASS, False),
        (GLASS, STONE, True),
        (WATER, GLASS, False),
        (STONE, TUFT, False),
        (STONE, LEAVES, False),
        (LEAVES, LEAVES, True),
    ],
)
def test_who_hides_whom(method, block, neighbour, hidden):
    cells = np.zeros((34, 34, 34), np.uint16)
    cells[32, 5, 5], cells[33, 5, 5] = block, neighbour
    assert len(faces_of(cells, method)) == 6 - hidden


@pytest.mark.parametrize("method", MESHERS)
@pytest.mark.parametrize("rotation", range(24))
def test_a_wedge_hides_only_with_its_full_faces(method, rotation):
    cells = np.zeros((34, 34, 34), np.uint16)
    cells[4:7, 4:7, 4:7], cells[5, 5, 5] = STONE, WEDGE | rotation << 8
    middle = 5 * 34**2 + 5 * 34 + 5
    bared = {
        tuple(-NORMALS[face])
        for cell, face, *_ in faces_of(cells, method)
        if cell + NORMALS[face] @ (34**2, 34, 1) == middle
    }
    full = {tuple(ROTATIONS[rotation] @ normal) for normal in ((0, -1, 0), (0, 0, 1))}
    assert bared == set(map(tuple, NORMALS)) - full


def test_shapes_share_the_mesh_and_each_block_has_its_pass():
    cells = np.zeros((34, 34, 34), np.uint16)
    cells[2, 2, 2] = STONE
    cells[5, 5, 5] = GLASS
    cells[8, 2:9, 8] = TUFT
    cells[11:20, 11, 11] = WEDGE
    by_pass = MESHERS["greedy"].mesh_block(cells).counts.sum(axis=(0, 2))
    assert (by_pass[OPAQUE], by_pass[CUTOUT], by_pass[TRANSLUCENT]) == (6 + 5, 2, 6)


@given(st.integers(0, 2**32), st.tuples(*[st.integers(-8, 40)] * 3), st.integers(1, 9))
def test_exactly_the_quads_that_face_some_corner_of_the_eyes_box_are_kept(seed, lo, size):
    mesh = MESHERS["greedy"].mesh_block((random_cells(seed, (34,) * 3) > 0) * np.uint16(STONE))
    vertices, indices = np.frombuffer(mesh.vertices, np.uint8), np.empty(6 * mesh.quads, np.uint32)
    listed = write_indices(mesh.counts, OPAQUE, 0xFF, 0, WHOLE_PLANTS, indices)
    kept = keep_facing(vertices, lo, tuple(n + size for n in lo), listed, indices)
    first = vertices.reshape(-1, 32).astype(int)
    eyes = lo + size * np.array(OCTANTS)[:, None]
    facing = ((eyes - (first[:, :3] & 127)) * NORMALS[first[:, 3] & 7]).sum(axis=-1).max(axis=0) > 0
    assert (indices[: 6 * kept : 6] // 4).tolist() == np.flatnonzero(facing).tolist()


def test_skirts_between_drawn_octants_are_left_out():
    hills, tile = Hills(1), (4, 0, 0, 0)
    y = (hills.ceiling(4, 0, 0) - 1) // 2
    keys = [(4, i, 2 * y + j, k) for i, j, k in itertools.product((0, 1), repeat=3)]
    mesh = MESHERS["greedy"].mesh(
        ChunkCells(key, hills.cells(key), hills.relief(tile[0], key[1], key[3])) for key in keys
    )
    out = np.empty(6 * mesh.quads, np.uint32)
    everything, steady = (
        write_indices(mesh.counts, OPAQUE, 0xFF, mask, WHOLE_PLANTS, out) for mask in (0, 0xFF)
    )
    assert mesh.counts[:, OPAQUE, :8].sum() < steady < everything == mesh.counts[:, OPAQUE].sum()


class Dots(Mesher):
    """A quad of no size for each voxel whose neighbour two cells to the east is filled too."""

    name, padding = "dots", 2
    layout = VertexLayout((Attribute("place", "uint16", 3),), position_mask=0xFFFF, groups=1)

    def mesh_chunk(self, chunk, terrain, counts):
        places = np.argwhere(chunk.looks[2:-2, 2:-2, 2:-2] & chunk.looks[4:, 2:-2, 2:-2])
        counts[OPAQUE, 0] = len(places)
        in_tile = places + 32 * np.array(chunk.key[1:])
        return in_tile.repeat(4, axis=0).astype(np.uint16).tobytes()


def test_a_registered_mesher_gets_its_own_padding_and_layout(monkeypatch):
    monkeypatch.setitem(registry.MESHERS, Dots.name, Dots)
    mesher, looks = registry.make_mesher(TABLE, "dots"), np.zeros((70, 50, 1), np.uint16)
    looks[[63, 65], 40], looks[[31, 33], 7] = 1, 1
    ((place, mesh),) = mesher.mesh_model(looks).items()
    assert (place, mesh.quads, mesh.heights, len(mesh.vertices)) == ((0, 0, 0), 2, (7, 40), 48)
    assert mesher.mesh([]).with_octants_of(mesh, 0xFE).heights == (40, 40)
    with pytest.raises(ValueError, match="padded by 2"):
        mesher.mesh([ChunkCells((0, 0, 0, 0), np.zeros((34,) * 3, np.uint16), None)])
    with pytest.raises(ValueError, match="choose from greedy, culled, dots"):
        registry.make_mesher(TABLE, "smooth")
