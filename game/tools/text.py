"""The tools that write: on a surface, or on a sign."""

from engine.building.forms import Action, Form
from engine.building.lettering import HIGHEST, LOWEST, Lettering, Sign, Words
from engine.core.coords import Int3
from game.text import font_file
from game.tools.context import ToolContext
from game.tools.drag import DragTool
from game.tools.plan import Plan
from game.tools.sizes import describe, stepped
from game.tools.spot import Spot
from game.tools.tool import WHEEL, Keys

_LEGS = 45  # voxels, under a sign on the ground


class TextTool(DragTool):
    name = "Text"
    hint = "Press {type_size} and type the words. Then {place} raises them, and {dig} engraves"
    size_prompt = "The words"
    turns = True

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self.text, self.height = "", 12

    def form(self, spot: Spot, size: Int3) -> Form:
        return Lettering(Words(self.text, font_file(), 1 if spot.on_wall else 2))

    def click_size(self, spot: Spot) -> Int3:
        width = Words(self.text, font_file()).width_at(self.height)
        return (width, self.height, 1) if spot.on_wall else (width, 1, self.height)

    def key_help(self) -> Keys:
        return super().key_help() | {
            "dig": "Engrave",
            WHEEL: "Letter height",
            "type_size": "Type the words",
        }

    def press(self, action: Action) -> None:
        if plan := self.plan(action):
            self.finish(plan)
        else:
            self.context.say("Type the words first")

    def scroll(self, by: int) -> None:
        self.height = max(stepped(self.height, by, HIGHEST), LOWEST)

    def type_text(self, text: str) -> None:
        self.text = Words.of(text, font_file()).text

    def plan(self, action: Action | None = None) -> Plan | None:
        return super().plan(action) if self.text else None

    def size_text(self) -> str:
        size = super().size_text() if self.text and self.spot else f"{describe(self.height)} high"
        return f"“{self.text}”, {size}" if self.text else size


class SignTool(TextTool):
    name = "Sign"
    hint = "Press {type_size} and type the words. Then {place} on a wall, or on the ground"

    def form(self, spot: Spot, size: Int3) -> Sign:
        return Sign(Words(self.text, font_file()), _LEGS * spot.on_floor)

    def click_size(self, spot: Spot) -> Int3:
        return self.form(spot, (0, 0, 0)).size_for(self.height)

    def key_help(self) -> Keys:
        return {key: words for key, words in super().key_help().items() if key != "dig"}

    def plan(self, action: Action | None = None) -> Plan | None:
        return super().plan("place")
