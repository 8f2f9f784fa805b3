"""The shaders' copy of the texture orientation, against the one that exports use."""

import itertools

import numpy as np

from engine.core.rotations import texture_coordinates
from engine.meshing.blocky.vertices import SLOPE
from engine.meshing.mesh import COUNTS_SHAPE, Mesh

POINT = (10, 30, 70)
CASES = list(itertools.product((False, True), range(6), range(8)))  # on a slope, face, turn
# Each quad is an upright stripe of the picture, whose red and green are its u and v, plus 128.
VERTEX = f"""
flat out vec2 uv;
void main() {{
    int n = gl_VertexID & 3;
    float across = float((gl_VertexID >> 2) + int(n == 1 || n == 2)) / {len(CASES)}.0;
    gl_Position = vec4(2.0 * across - 1.0, n >= 2 ? 1.0 : -1.0, 0.0, 1.0);
    uv = texture_place(vec3{POINT}).xy * TEXTURE_SIZE;
}}"""
FRAGMENT = """
flat in vec2 uv;
out vec4 color;
void main() { color = vec4((uv + 128.0) / 255.0, 0.0, 1.0); }"""


def test_the_shader_turns_textures_as_exports_do(app):
    import ursina
    from panda3d.core import GeomNode, OmniBoundingVolume, Shader

    from game.rendering.capture import capture
    from game.rendering.geometry import MeshData
    from game.rendering.shader_variants import read_glsl

    vertices = np.zeros((len(CASES), 4, 8), np.uint8)
    for quad, (sloped, face, turn) in zip(vertices, CASES, strict=True):
        quad[:, [3, 5, 7]] = (SLOPE, turn, face) if sloped else (face, turn, 0)
    counts = np.zeros(COUNTS_SHAPE, np.int32)
    counts[0, 0, 0] = len(CASES)
    node = GeomNode("stripes")
    node.add_geom(MeshData(Mesh.of(vertices.tobytes(), counts)).geom(0))
    node.set_bounds(OmniBoundingVolume())
    node.set_final(True)
    stripes = ursina.scene.attach_new_node(node)
    unpacking = read_glsl("finishes.glsl") + read_glsl("vertex_format.glsl")
    stages = (f"#define CURRENT_STEP 1.0\n{unpacking}{VERTEX}", FRAGMENT)
    stripes.set_shader(Shader.make(Shader.SL_GLSL, *("#version 150\n" + each for each in stages)))
    stripes.set_two_sided(True)
    try:
        row = np.asarray(capture(app), int)[120]
    finally:
        stripes.remove_node()

    drawn = row[((np.arange(len(CASES)) + 0.5) * len(row) / len(CASES)).astype(int), :2] - 128
    _, faces, turns = np.array(CASES).T
    expected = texture_coordinates(np.tile(POINT, (len(CASES), 1)), faces, turns)
    assert drawn.tolist() == np.transpose(expected).tolist()
