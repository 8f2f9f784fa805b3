"""Exported surfaces are closed: STL for a slicer, and glTF with no T-junctions."""

import itertools

import numpy as np
import pytest
import trimesh

from engine import Box


def exported(world, path, hi):
    """Welded by position alone, as a slicer does."""
    world.export(path, (0, 0, 0), hi)
    triangles = trimesh.load(path, force="mesh", process=False).triangles
    points, faces = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
    return trimesh.Trimesh(points, faces.reshape(-1, 3), process=False)


def has_one_fan_at_each_vertex(mesh):
    following = {
        (a, b): c for f in mesh.faces.tolist() for a, b, c in (f, f[1:] + f[:1], f[2:] + f[:2])
    }
    fans = 0
    while following:
        (vertex, _), neighbour = following.popitem()
        fans += 1
        while (vertex, neighbour) in following:
            neighbour = following.pop((vertex, neighbour))
    return fans == len(mesh.vertices)


@pytest.mark.parametrize("peg", ["stone", "#ff0000"])
def test_a_peg_on_a_slab_has_no_open_edges(peg, empty, tmp_path):
    empty.fill(Box((0, 0, 0), (10, 2, 10)), "stone")
    empty.fill(Box((4, 2, 4), (6, 6, 6)), peg)
    mesh = exported(empty, tmp_path / "a.glb", (10, 6, 10))
    assert mesh.is_watertight and mesh.is_winding_consistent
    assert mesh.volume == pytest.approx(216 * 0.02**3)


@pytest.mark.parametrize("seed", range(3))
def test_no_edge_of_a_gltf_is_open_across_materials_and_tiles(seed, empty, tmp_path):
    random = np.random.default_rng(seed)
    for material in ("stone", "brick", "#2080c0", "air") * 4:
        lo = random.integers(0, 70, 3)
        empty.fill(Box(lo, lo + random.integers(1, 60, 3)), material)
    mesh = exported(empty, tmp_path / "a.glb", (130, 130, 130))
    assert not (np.bincount(mesh.edges_unique_inverse) % 2).any() and mesh.area_faces.min() > 0


def test_an_stl_is_in_millimetres_with_z_up_and_has_only_what_is_solid(empty, tmp_path):
    for size in ((9, 1, 1), (1, 4, 1), (1, 1, 6)):  # east, up and north
        empty.fill(Box((0, 0, 0), size), "glass")
    empty.fill(Box((3, 1, 3), (5, 3, 5)), "water")
    empty.fill(Box((5, 1, 0), (6, 2, 1)), "tuft")
    mesh = exported(empty, tmp_path / "a.STL", (9, 9, 9))
    assert mesh.bounds.tolist() == [[0, 0, 0], [180, 120, 80]]
    assert mesh.volume == pytest.approx(17 * 20**3) and (mesh.center_mass < mesh.extents / 2).all()
    with pytest.raises(ValueError, match="nothing"):
        empty.export(tmp_path / "b.stl", (3, 1, 3), (5, 3, 5))


def _every_corner():
    """All 256 ways in which eight voxels can meet, in air and in stone."""
    mask = np.zeros((96, 10, 96), bool)
    mask[:, 5:] = True
    for n, cube in enumerate(itertools.product((False, True), repeat=8)):
        x, z = 1 + 6 * (n % 16), 1 + 6 * (n // 16)
        for y in (1, 6):
            mask[x : x + 2, y : y + 2, z : z + 2] = np.reshape(cube, (2, 2, 2))
    return mask


@pytest.mark.parametrize("density", [None, 0.2, 0.5, 0.8, "checks"])
def test_an_stl_is_manifold_where_voxels_touch_along_edges_and_at_corners(density, empty, tmp_path):
    if isinstance(density, float):
        mask = np.random.default_rng(1).random((70, 9, 8)) < density
    else:
        mask = np.indices((5, 5, 5)).sum(axis=0) % 2 == 0 if density else _every_corner()
    empty.stamp((0, 0, 0), mask, "stone")
    mesh = exported(empty, tmp_path / "a.stl", mask.shape)
    assert mesh.is_watertight and mesh.is_winding_consistent and has_one_fan_at_each_vertex(mesh)
    assert mesh.volume == pytest.approx(mask.sum() * 20**3, rel=0.01)
    assert mesh.area_faces.min() > 1


@pytest.mark.parametrize("name", ["a.stl", "a.glb"])
def test_an_export_comes_back_as_it_left(name, empty, imported, tmp_path):
    for size, color in (((30, 4, 5), "#c03020"), ((3, 20, 4), "#2040e0"), ((5, 3, 12), "#10b040")):
        empty.fill(Box((0, 900, 0), np.add(size, (0, 900, 0))), color)
    empty.export(tmp_path / name, (0, 900, 0), (30, 920, 12))
    before, after = empty.extract((0, 900, 0), (30, 920, 12)), imported(tmp_path / name, height=20)
    assert np.array_equal(after.filled, before["material"] != 0)
    assert name == "a.stl" or np.array_equal(after.rgb[:, :, 0], empty.colors(before)[:, :, 0])
