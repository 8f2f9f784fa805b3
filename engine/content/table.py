"""The block table by name and by material number, and as arrays for kernels."""

import difflib
from functools import cache, cached_property

import numpy as np

from engine.content.atlas import ASSETS, load_textures
from engine.content.blocks import FINISHES, NAMED_MATERIALS, PASSES, SHAPES, Block, read_blocks
from engine.core.errors import Refusal
from engine.core.rotations import FACES
from engine.core.voxel import Array

# The materials whose 16 bits index a world's custom colors, by finish.
CUSTOM_MATERIALS = {
    "matte": range(NAMED_MATERIALS, 224),
    "glass": range(224, 240),
    "glowing": range(240, 256),
}

# Rows of `BlockTable.traits`, which is uint16 [row, material]. TEXTURE + face is a face's texture.
FLAGS, HIDES, SHAPE, PASS, FINISH, LIGHT, FROM_AFAR, TEXTURE = range(8)

# Bits of the FLAGS row.
CUBE = 1  # drawn as a cube
SHAPED = 2  # drawn as another shape
OCCLUDER = 4  # hides every neighbour
PARTIAL = 8  # hides only some: the HIDES row has a bit for each of its faces that does
CULLS_SAME = 16  # hides its own kind on every face
OWN_KIND_ONLY = 32  # hides no other material
ORIENTED = 64  # the look's high byte is a rotation
NATURAL = 128  # shaded as a smooth surface
FILLED = 256  # a cube that cannot be seen through from afar

# Bits of `BlockTable.roles`: what a material is to physics. Air has none.
RIGID = 1  # holds together, and holds up whatever touches it
LOOSE = 2  # pours, and holds up only what lies on it
LEAVES = 4  # solid, but bears no load
PLANT = 8  # not solid; it stands on the voxel below
LIQUID = 16
WOOD = 32  # rigid, and has first claim to the leaves around it
SPRING = 128  # rigid, and gives water
SOLID = RIGID | LOOSE | LEAVES


class BlockTable:
    def __init__(self, blocks: list[Block]) -> None:
        self.named = {block.name: block for block in blocks}
        self.by_material = {block.id: block for block in [*blocks, *_custom_blocks()]}
        self.known = np.isin(range(256), list(self.by_material))  # by material
        # A world from another Smidgen may hold any id. It is drawn as a solid, marked cube.
        for material in np.flatnonzero(~self.known).tolist():
            self.by_material[material] = Block("unknown block", material, ("unknown",) * 6)
        textures = (name for block in self.by_material.values() for name in block.textures)
        self.texture_names = list(dict.fromkeys(textures))
        self.traits = np.zeros((TEXTURE + 6, 256), np.uint16)
        self.collides = np.zeros(256, bool)
        for material, block in self.by_material.items():
            self.traits[:, material] = self._traits(block)
            self.collides[material] = block.collides
        in_order = [self.by_material[material] for material in range(256)]
        self.roles = np.array([_role(block) for block in in_order], np.uint8)
        leaves = self.roles == LEAVES  # each has a bit. Past eight kinds, some share one
        self.leaf_kinds = (leaves << (leaves.cumsum() % 8)).astype(np.uint8)
        self.densities = np.array([block.density for block in in_order], float)
        self.flows = np.array([block.flow for block in in_order], float)
        self.water = int((self.roles == LIQUID).argmax())  # what moving water becomes at rest
        self.lands = np.array([block.land != "none" for block in in_order])
        self.soils = np.array([block.land in ("turf", "soil") for block in in_order])
        self.strengths = np.array([block.strength for block in in_order], np.int64)

    def __getitem__(self, name: str) -> Block:
        if name not in self.named:
            close = difflib.get_close_matches(name.lower(), self.named, 1)
            hint = f"did you mean '{close[0]}'?" if close else f"there are {', '.join(self.named)}"
            raise Refusal(f"unknown block '{name}': {hint}")
        return self.named[name]

    def names_to_save(self, saved: object) -> dict[str, int]:
        """Each block's id by its name. The blocks of other tables that a world has met are kept."""
        foreign = {name: material for material, name in self.foreign(saved).items()}
        return {name: block.id for name, block in self.named.items()} | foreign

    def foreign(self, saved: object) -> dict[int, str]:
        """Of the names that a world has saved, those that this table lacks, by their ids."""
        return {
            material: name
            for name, material in (saved.items() if isinstance(saved, dict) else ())
            if material in range(NAMED_MATERIALS) and name not in self.named
        }

    @cached_property
    def textures(self) -> Array:
        """uint8 [texture, row, column, RGBA], in the order of `texture_names`."""
        return load_textures(self.texture_names)

    @cached_property
    def colors(self) -> Array:
        """uint8 [material, RGB]: the average color of each named block's east face."""
        average = []
        for texture in self.textures:  # all at once would take 70 MB, and longer
            texels = texture.reshape(-1, 4).astype(float)
            average.append(texels[:, 3] @ texels[:, :3] / texels[:, 3].sum())
        colors = np.zeros((256, 3), np.uint8)
        for block in self.by_material.values():
            if block.textures:
                colors[block.id] = average[self.texture_names.index(block.textures[0])].round()
        return colors

    def _traits(self, block: Block) -> list[int]:
        cube = block.drawn and block.shape == "cube"
        hides_all_round = set(block.hides) == set(FACES)
        occluder = hides_all_round and not block.hides_only_own_kind
        flags = (
            CUBE * cube
            | SHAPED * (block.drawn and not cube)
            | OCCLUDER * occluder
            | PARTIAL * (bool(block.hides) and not occluder)
            | CULLS_SAME * hides_all_round
            | OWN_KIND_ONLY * block.hides_only_own_kind
            | ORIENTED * block.oriented
            | NATURAL * block.natural
            | FILLED * (cube and block.draw_pass != "translucent")
        )
        return [
            flags,
            sum(1 << n for n, face in enumerate(FACES) if face in block.hides),
            SHAPES.index(block.shape),
            PASSES.index(block.draw_pass),
            FINISHES.index(block.finish),
            round(255 * block.light),
            self.named.get(block.from_afar, block).id,
            *([self.texture_names.index(name) for name in block.textures] or [0] * 6),
        ]


def _role(block: Block) -> int:
    if not block.collides:
        return LIQUID if block.liquid else PLANT * block.drawn
    if block.loose:
        return LOOSE
    if not block.load_bearing:
        return LEAVES
    return RIGID | WOOD * block.holds_leaves | SPRING * (block.flow > 0)


def _custom_blocks() -> list[Block]:
    return [
        Block(
            f"{finish} color",
            material,
            finish=finish,
            draw_pass="translucent" if finish == "glass" else "opaque",
            hides_only_own_kind=finish == "glass",
            light=0.6 if finish == "glowing" else 0.0,
            density=2500 if finish == "glass" else 900,
            strength=30 if finish == "glass" else 230,
            sound="glass" if finish == "glass" else "wood",
        )
        for finish, materials in CUSTOM_MATERIALS.items()
        for material in materials
    ]


@cache
def block_table() -> BlockTable:
    """The table in assets/blocks.toml."""
    return BlockTable(read_blocks(ASSETS / "blocks.toml"))
