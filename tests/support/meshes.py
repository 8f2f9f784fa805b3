"""Small meshes and materials that the tests of mesh import share."""

import numpy as np
import trimesh

from tests.support.models import Gltf

OBJ = """mtllib a.mtl
v 0 0 0
v 1 0 0
v 1 1 0
v 0 1 0
vt 0 0
vt 1 0
vt 1 1
vt 0 1
usemtl tile
f 1/1 2/2 3/3 4/4
"""
MTL = "newmtl tile\nKd 0 0 0\nmap_Kd -s 1 1 1 -clamp on my tile.png\nnewmtl lit\nKe 0 1 0\n"


def box(extents=(1, 1, 1), at=(0, 0, 0)):
    return trimesh.creation.box(extents).apply_translation(np.add(at, np.divide(extents, 2)))


def glb(*meshes):
    gltf = Gltf()
    for mesh in meshes:
        gltf.mesh(mesh.vertices, mesh.faces)
    return gltf.binary()


def linear(rgb):
    return [((level / 255 + 0.055) / 1.055) ** 2.4 for level in rgb]


def plain(rgb, alpha=1, **more):
    return {"pbrMetallicRoughness": {"baseColorFactor": [*linear(rgb), alpha]}, **more}
