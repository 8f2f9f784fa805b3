"""The interface's colors and sizes. Sizes are in units of a 960 × 600 layout, scaled to fit."""

Color = tuple[float, float, float, float]

LAYOUT_SIZE = (960, 600)

INK: Color = (0.95, 0.95, 0.93, 1)
FAINT: Color = (0.68, 0.72, 0.74, 1)
DARK_INK: Color = (0.1, 0.09, 0.06, 1)
ACCENT: Color = (0.98, 0.78, 0.33, 1)
ALARM: Color = (1.0, 0.56, 0.48, 1)
DANGER: Color = (0.62, 0.2, 0.16, 1)

BACKDROP: Color = (0.075, 0.1, 0.115, 1)
VEIL: Color = (0.03, 0.04, 0.05, 0.45)
PANEL: Color = (0.09, 0.115, 0.13, 0.96)
GLASS: Color = (0.05, 0.065, 0.075, 0.7)
BUTTON: Color = (0.19, 0.235, 0.26, 1)
WELL: Color = (0.04, 0.05, 0.06, 1)  # a sunken area, such as a text field
UNTINTED: Color = (1, 1, 1, 1)  # for a picture
SMALL, BODY, HEADING, TITLE = 12.5, 14.5, 22, 46
ROW = 32  # the height of a button
SEPARATOR = "   ·   "  # between the parts of a line of text
