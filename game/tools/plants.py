"""The tools that plant the generator's trees, bushes, boulders and flowers."""

from collections.abc import Mapping
from functools import partial

from engine.building.forms import Action
from engine.content.table import block_table
from engine.core.coords import Int3
from engine.core.errors import Refusal
from engine.landscaping import brushes
from engine.landscaping.brushes import LARGEST
from engine.landscaping.planting import Planting, plant
from engine.terrain.registry import BOULDERS, BUSHES, TREES, Species
from game.tools.context import ToolContext
from game.tools.land import WIDTHS, LandTool
from game.tools.sizes import describe_long, stepped
from game.tools.tool import TURN_AND_FLIP, WHEEL, Keys

_MIXED = "mixed"


class PlantTool(LandTool):
    """With no width, it plants one."""

    hint = "{place} plants. With a width, which {smaller bigger} sets, it scatters many"
    size_prompt = "Width to scatter over, like 20 m; or nothing, to plant one"
    usual_width, least_width = 0, 200
    species: Mapping[str, Species] = {}
    mixture: tuple[str, ...]

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self.kind = _MIXED

    def key_help(self) -> Keys:
        return {
            "place": "Plant",
            WHEEL: "One, or many",
            "type_size": "Type a width",
            TURN_AND_FLIP: "Next kind, last kind",
            "plants": "Other plants",
        }

    def kinds(self) -> list[str]:
        return [_MIXED, *self.species]

    def press(self, action: Action) -> None:
        self.sow(self._ground(), self.mixture if self.kind == _MIXED else (self.kind,))

    def sow(self, place: Int3, names: tuple[str, ...]) -> None:
        context, species = self.context, [self.species[name] for name in names]
        planting = Planting(species, place, self.width, context.random.getrandbits(48))
        work = partial(plant, context.state, planting, context.clearance(), self.label())
        context.write(work, "place")

    def scroll(self, by: int) -> None:
        width = stepped(self.width, by, LARGEST, WIDTHS)
        self.width = width if width >= self.least_width else self.least_width * (by > 0)

    def turn(self, by: int = 1) -> None:
        kinds = self.kinds()
        self.kind = kinds[(kinds.index(self.kind) + by) % len(kinds)]

    def flip(self) -> None:
        self.turn(-1)

    def type_size(self, voxels: list[int]) -> None:
        if len(voxels) > 1 or max(voxels, default=0) > LARGEST:
            raise Refusal(
                f"plants can be scattered over one width, of up to {describe_long(LARGEST)}"
            )
        self.width = voxels[0] if voxels else 0

    def size_text(self) -> str:
        return f"{self.kind}, " + (f"over {describe_long(self.width)}" if self.width else "one")


class TreeTool(PlantTool):
    name = "Trees"
    species, mixture = TREES, ("oak", "beech", "maple", "birch", "birch", "aspen", "cherry", "pine")
    least_width = 400


class BushTool(PlantTool):
    name = "Bushes"
    species, mixture = BUSHES, ("bush", "bush", "sallow", "fern")


class BoulderTool(PlantTool):
    name = "Boulders"
    species, mixture = BOULDERS, ("boulder", "mossy boulder", "rocks")


class FlowerTool(PlantTool):
    name = "Flowers"
    hint = "{place} sows a clump. Widen it with {smaller bigger} for a bed or a meadow"
    mixture = ("poppy", "daisy", "cornflower", "buttercup", "lupin")
    least_width = 25

    def kinds(self) -> list[str]:
        return [_MIXED, *self.mixture, "tuft", "reed"]

    def sow(self, place: Int3, names: tuple[str, ...]) -> None:
        plants = tuple(block_table()[name].id for name in names)
        width, seed = max(self.width, 15), self.context.random.getrandbits(30)
        self._reshape(brushes.Dab(centre=place, width=width, sows=plants, seed=seed))
