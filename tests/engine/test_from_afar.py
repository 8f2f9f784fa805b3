"""What is outermost on a build is what its coarse cells show, on each face."""

import numpy as np
import pytest

from engine import Box, Sphere
from engine.content.table import block_table
from engine.core.coords import PADDED, chunk_origin, chunks_in, shifted
from engine.core.errors import DamagedRecord
from engine.core.rotations import FACES
from engine.core.voxel import SUMMARY_SHAPE
from engine.meshing.blocky.vertices import CUTOUT, OPAQUE
from engine.meshing.mesher import ChunkCells
from engine.meshing.registry import MESHERS, make_mesher
from engine.physics.looks import padded_chunks
from engine.state.face_looks import face_looks
from engine.state.overlay import lay_edits
from engine.storage.codec import decode, encode

TABLE = block_table()
MESHER = {name: make_mesher(TABLE, name) for name in MESHERS}
UP = np.array((0, 4096, 0))  # well clear of the ground


def aloft(*point):
    return UP + point


def build(world, lo, hi, material):
    world.fill(Box(UP + lo, UP + hi), material)


def chunks_of(world, lo, hi, level):
    """As a worker would give them to its mesher, but with no terrain."""
    world._state.catch_up()

    def edited(key):
        chunk = world._state.chunks.read([key])[key]
        return None if chunk.pristine else chunk.words(key)

    for key in chunks_in(UP + lo >> level, (UP + hi >> level) + 1, level):
        key = tuple(map(int, key))
        looks, first = np.zeros((PADDED,) * 3, np.uint16), shifted(chunk_origin(key), (-1, -1, -1))
        if laid := lay_edits(level, first, shifted(first, looks.shape), looks, edited, faces=True):
            relief = np.zeros((3, PADDED, PADDED))
            yield ChunkCells(key, looks, relief, laid[0], face_looks(looks, *laid))


def nearest_blocks(chunks, mesher="greedy"):
    """By face: the name of the nearest block on each line of sight, by its row and column."""
    nearest = [{} for _ in FACES]
    for chunk in chunks:
        MESHER[mesher].load(chunk.looks, chunk.faces)
        for cell, look, face, width, height, _ in MESHER[mesher].cube_quads(False).tolist():
            place = np.add(np.unravel_index(cell, chunk.looks.shape), chunk_origin(chunk.key)) - 1
            row, column = np.delete(place, face >> 1).tolist()
            seen = place[face >> 1] * (-1 if face & 1 else 1), TABLE.by_material[look & 0xFF].name
            for line in np.ndindex(height, width):
                line = row + line[0], column + line[1]
                nearest[face][line] = max(seen, nearest[face].get(line, seen))
    return {
        face: {line: name for line, (_, name) in lines.items()}
        for face, lines in zip(FACES, nearest, strict=True)
    }


def views(chunks, mesher="greedy"):
    return {face: list(lines.values()) for face, lines in nearest_blocks(chunks, mesher).items()}


def seen(world, lo, hi, level, mesher="greedy"):
    return {
        face: set(names) for face, names in views(chunks_of(world, lo, hi, level), mesher).items()
    }


def all_round(name):
    return {face: {name} for face in FACES}


@pytest.mark.parametrize("face", range(6))
@pytest.mark.parametrize("mesher", MESHERS)
def test_a_wall_shows_its_paint_from_one_side_and_itself_from_the_other(world, face, mesher):
    axis, lo, hi = face >> 1, np.zeros(3, int), np.full(3, 70)
    lo[axis], hi[axis] = 1, 6
    build(world, lo, hi, "brick")
    coat_lo, coat_hi = lo.copy(), hi.copy()
    coat_lo[axis], coat_hi[axis] = (1, 2) if face & 1 else (5, 6)
    build(world, coat_lo, coat_hi, "plaster")
    for level in range(1, 8):
        sides = seen(world, lo, hi, level, mesher)
        assert (sides[FACES[face]], sides[FACES[face ^ 1]]) == ({"plaster"}, {"brick"}), level


def test_a_house_shows_plaster_all_round_and_shingle_from_above_and_planks_from_below(world):
    lo, hi = np.array((-37, 3, 5)), np.array((90, 80, 101))
    for inset, material in ((0, "plaster"), (1, "brick"), (5, "dark_planks"), (7, "air")):
        inward = np.array((inset, 0, inset))
        build(world, lo + inward, hi - inward, material)
    build(world, (-37, 80, 5), (90, 83, 101), "planks")
    build(world, (-37, 83, 5), (90, 84, 101), "shingle")
    for level in range(1, 7):
        sides = views(chunks_of(world, lo, hi + 4, level))
        assert set(sides["top"]) == {"shingle"}
        assert "shingle" not in sides["bottom"]
        for face in ("east", "west", "north", "south"):
            assert {"plaster"} <= set(sides[face]) <= {"plaster", "planks", "shingle"}
            assert sides[face].count("plaster") >= len(sides[face]) / 2
    for level in range(1, 6):  # on the lines of sight that pass between the walls
        below = nearest_blocks(chunks_of(world, lo, hi + 4, level))["bottom"]
        lines = np.ndindex(64 >> level, 32 >> level)
        assert {below[x, z + (32 >> level)] for x, z in lines} == {"planks"}, level


@pytest.mark.parametrize("seed", range(8))
def test_any_box_shows_only_its_skin_whether_it_is_solid_or_hollow(world, seed):
    random = np.random.default_rng(seed)
    lo = random.integers(-64, 64, 3)
    hi = lo + random.integers(40, 90, 3)
    build(world, lo, hi, "plaster")
    build(world, lo + 1, hi - 1, "brick")
    if seed % 2:
        build(world, lo + (wall := random.integers(2, 9)), hi - wall, "air")
    for level in range(1, 6):
        assert seen(world, lo, hi, level) == all_round("plaster"), level


def test_a_ball_shows_its_skin(world):
    world.fill(Sphere(aloft(3, 5, 7), 60), "plaster")
    world.fill(Sphere(aloft(3, 5, 7), 59), "brick")
    for level in range(1, 7):
        for names in views(chunks_of(world, (-64,) * 3, (70,) * 3, level)).values():
            assert names.count("plaster") >= 0.95 * len(names) > 0, level


@pytest.mark.parametrize("pitch", [1, 0.5, 0.3])
def test_a_sloping_roof_shows_shingle_from_above_and_planks_from_below(world, pitch):
    x, y, _ = np.indices((160, 100, 32))
    top = (95 - abs(x - 80) * pitch).astype(int)
    world.stamp(aloft(1, 2, 0), y == top, "shingle")
    world.stamp(aloft(1, 2, 0), (y < top) & (y > top - 5), "planks")
    for level in range(1, 6):
        sides = views(chunks_of(world, (0, 0, 0), (161, 102, 32), level))
        assert (set(sides["top"]), set(sides["bottom"])) == ({"shingle"}, {"planks"}), level


@pytest.mark.parametrize("first", [0, 7])
def test_thin_lines_of_paint_do_not_spread(world, first):
    build(world, (0, 0, 0), (64, 64, 4), "brick")
    build(world, (0, 0, 3), (64, 64, 4), "plaster")
    x, y, _ = np.indices((64, 64, 1))
    world.stamp(aloft(0, 0, 3), (x % 8 == first) | (y % 8 == first), "brick")
    for level in range(3, 7):
        assert seen(world, (0, 0, 0), (64, 64, 4), level)["north"] == {"plaster"}, level


def test_specks_on_a_wall_do_not_color_it(world):
    build(world, (0, 0, 0), (64, 64, 3), "brick")
    specks = np.zeros((64, 64, 1), bool)
    specks[::4, ::4] = True
    world.stamp(aloft(0, 0, 3), specks, "lamp")
    for level in range(1, 7):
        assert seen(world, (0, 0, 0), (64, 64, 4), level)["north"] == {"brick"}


@pytest.mark.parametrize("beside", ["glass", "water", "#2040ff:glass", "leaves"])
@pytest.mark.parametrize("wall", [0, 3])
def test_a_thin_wall_stays_opaque_beside_what_is_not(world, beside, wall):
    build(world, (0, 0, 0), (64, 64, 64), beside)
    build(world, (0, 0, wall), (64, 64, wall + 1), "brick")
    for level in range(1, 7):
        first = aloft(0, 0, wall) >> level
        cells = world.extract(first, aloft(63, 63, wall) // 2**level + 1, level)
        assert (cells["material"] == TABLE["brick"].id).all(), level


def test_a_window_stays_a_window(world):
    build(world, (0, 0, 0), (200, 125, 6), "brick")
    build(world, (0, 0, 5), (200, 125, 6), "plaster")
    build(world, (61, 29, 0), (131, 99, 6), "air")
    build(world, (61, 29, 2), (131, 99, 3), "glass")
    for level in range(1, 6):
        pane = world.extract(aloft(64, 32, 2) >> level, (aloft(127, 95, 2) >> level) + 1, level)
        assert (pane["material"] == TABLE["glass"].id).all(), level
        sides = seen(world, (0, 0, 0), (200, 125, 6), level)
        assert (sides["north"], sides["south"]) == ({"plaster", "glass"}, {"brick", "glass"})


def test_leaves_on_a_wall_show_without_gaps_and_those_beside_it_keep_theirs(world):
    build(world, (0, 0, 0), (32, 32, 1), "brick")
    build(world, (0, 0, 1), (64, 32, 2), "leaves")
    (chunk,) = chunks_of(world, (0, 0, 0), (63, 32, 2), 1)
    assert set(views([chunk])["north"]) == {"leaves"}
    counts = MESHER["greedy"].mesh([chunk]).counts.sum(axis=0)
    assert counts[[OPAQUE, CUTOUT], FACES.index("north")].tolist() == [1, 1]


def test_a_glowing_coat_glows_on_its_own_side(world):
    build(world, (0, 0, 0), (64, 64, 3), "brick")
    build(world, (0, 0, 3), (64, 64, 4), "#ffcc00:glowing")
    sides = seen(world, (0, 0, 0), (64, 64, 4), 3)
    assert (sides["north"], sides["south"]) == ({"glowing color"}, {"brick"})


def test_a_summary_keeps_only_the_planes_that_it_needs_and_an_undo_gives_them_up(world):
    def planes():
        world._state.catch_up()
        return len(world._state.chunks.read([key := (2, 0, -1, 0)])[key].words(key))

    world.fill(Box((0, -40, 0), (40, 0, 40)), "air")
    counts = [planes()]
    for depth, material in ((3, "brick"), (1, "plaster")):
        world.fill(Box((0, -30, 0), (30, -5, depth)), material)
        counts.append(planes())
    world.undo()
    assert [*counts, planes()] == [2, 3, 6, 3]


@pytest.mark.parametrize("planes", range(2, 7))
@pytest.mark.parametrize("most", [1, 1 << 32])
def test_a_summary_of_any_number_of_planes_is_decoded_as_it_was(planes, most):
    words = np.zeros(SUMMARY_SHAPE, np.uint32)
    words[:planes] = np.random.default_rng(1).integers(most, size=words[:planes].shape) | 1
    assert np.array_equal(decode(encode(words), SUMMARY_SHAPE), words[:planes])
    if planes > 2:
        with pytest.raises(DamagedRecord):
            decode(encode(words))


@pytest.mark.parametrize("level", [1, 2, 3])
def test_a_falling_piece_shows_its_skin(world, level):
    build(world, (3, 5, 7), (60, 42, 90), "plaster")
    build(world, (4, 6, 8), (59, 41, 89), "brick")
    build(world, (9, 11, 13), (54, 36, 84), "glass")
    keys = list(chunks_in(tuple(UP.tolist()), tuple(aloft(60, 42, 90).tolist())))
    pieces = padded_chunks(world._state.chunks.read(keys), level)
    sides = views(ChunkCells(key, looks, None, None, faces) for key, looks, faces in pieces)
    assert {face: set(names) for face, names in sides.items()} == all_round("plaster")
