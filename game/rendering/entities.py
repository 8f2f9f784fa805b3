"""A pool of Entities for tiles. Making one is the slowest part of showing a tile."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from panda3d.core import BoundingBox, GeomNode
from ursina import Entity, destroy

_MOST_SPARE = 768


class TileEntity(NamedTuple):
    entity: Any
    node: Any  # its GeomNode


class EntityPool:
    def __init__(self, root: Any) -> None:
        self._root = root
        self._spare: list[TileEntity] = []

    def take(self) -> TileEntity:
        taken = self._spare.pop() if self._spare else self._make()
        taken.entity.reparent_to(self._root)
        return taken

    def give_back(self, given: TileEntity) -> None:
        if len(self._spare) < _MOST_SPARE:
            given.node.remove_all_geoms()
            given.entity.detach_node()
            self._spare.append(given)
        else:
            destroy(given.entity)

    def stock_up(self) -> Iterator[None]:
        """Fill the pool, yielding after each Entity so that the caller can stop."""
        while len(self._spare) < _MOST_SPARE:
            self._spare.append(self._make())
            yield

    def close(self) -> None:
        for spare in self._spare:
            destroy(spare.entity)

    def _make(self) -> TileEntity:
        entity, node = Entity(add_to_scene_entities=False, parent=self._root), GeomNode("tile")
        entity.attach_new_node(node)
        entity.node().set_bounds_type(BoundingBox.BT_box)
        entity.detach_node()
        return TileEntity(entity, node)
