"""The mesher for `surface = "smooth"`, and for the far levels of `"auto"`."""

import numpy as np

from engine.content.table import BlockTable
from engine.core.coords import CHUNK, PADDED
from engine.core.voxel import Array
from engine.meshing.blocky.meshers import OCCLUSION_LEVELS, GreedyMesher
from engine.meshing.blocky.quads import QUAD, LoadedChunk
from engine.meshing.layouts import SMOOTH
from engine.meshing.mesher import ChunkCells
from engine.meshing.smooth.banks import flood_banks
from engine.meshing.smooth.blobs import BLOB_LEVELS, blob_quads
from engine.meshing.smooth.cells import classify_cells, material_classes
from engine.meshing.smooth.corners import place_corners
from engine.meshing.smooth.faces import face_quads
from engine.meshing.smooth.field import field_quads
from engine.meshing.smooth.foliage import foliage_quads
from engine.meshing.smooth.net import CORNERS, new_field, new_net
from engine.meshing.smooth.skirts import skirt_quads
from engine.meshing.smooth.trunks import sink_trunks
from engine.meshing.smooth.vertices import join_vertices


class SmoothMesher(GreedyMesher):
    """Draws natural ground and far leaves smooth, and all else as the greedy mesher does."""

    name, layout = "smooth", SMOOTH
    sloping_water_from = 2

    def __init__(self, table: BlockTable) -> None:
        super().__init__(table)
        self._classes, self._net, self._field = material_classes(table), new_net(), new_field()
        self._corner_list = np.zeros(CORNERS**3, np.int64)
        self._leaf_patterns = np.zeros(PADDED**3, np.uint16)
        self._crisp_skirts = np.zeros(6 * CHUNK**2, QUAD)

    def mesh_chunk(self, chunk: ChunkCells, terrain: bool, counts: Array) -> bytes:
        loaded = self._load_chunk(chunk)
        smooth, crisp_skirts = self._smooth_quads(loaded, chunk.key[0], terrain)
        count = len(self.visible_quads(terrain and chunk.key[0] < OCCLUSION_LEVELS))
        sink_trunks(self._net.masks, self._quads[:count])
        self._quads[count : count + len(crisp_skirts)] = crisp_skirts
        blocky = self._packed(loaded, count + len(crisp_skirts), counts)
        vertices = np.empty((len(smooth) + len(blocky), 8), np.int64)
        cursors = self._scratch.numbers
        join_vertices(smooth, blocky, loaded.octant, counts.reshape(-1), cursors, vertices)
        return vertices.tobytes()

    def _smooth_quads(self, chunk: LoadedChunk, level: int, skirts: bool) -> tuple[Array, Array]:
        """The smooth quads as int64 [quads, 8], and the QUADs of the skirts of crisp cells.

        Afterwards, `visible_quads` finds only what is left to draw.
        """
        net, field, traits, scratch = self._net, self._field, self._traits, self._scratch
        for array in (net.kinds, field.uneven, field.looks, field.sizes, field.slides):
            array.fill(0)
        self._classify_rows()
        has_foliage, has_liquid = classify_cells(chunk, self._classes, net.masks)
        count = crisp = 0
        if has_ground := place_corners(chunk, net, field, self._corner_list):
            count = field_quads(chunk, traits, net, field, self._corner_list)
            count = face_quads(chunk, traits, net, scratch.planes, count)
        if skirts:
            count, crisp = skirt_quads(
                chunk, traits, net, field, scratch, self._crisp_skirts, count
            )
        if has_ground and has_liquid:
            flood_banks(chunk, net, scratch.planes)
        if has_foliage:
            self._leaf_patterns.fill(0)
            leaf_quads = blob_quads if level in BLOB_LEVELS else foliage_quads
            count = leaf_quads(chunk, traits, net, self._leaf_patterns, self._corner_list, count)
        return net.out[:count].view(np.int64), self._crisp_skirts[:crisp]
