"""A picture of the frame times of a flight."""

from PIL import Image, ImageDraw, ImageFont

_SIZE, _LEFT, _TOP, _BOTTOM = (900, 300), 56, 34, 270
_TARGET_MS = 4


def plot_frames(cpu_ms: list[float], seconds: float) -> Image.Image:
    picture = Image.new("RGB", _SIZE, "white")
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(13)
    right, top_ms = _SIZE[0] - 20, max(6, 2 * int(max(cpu_ms) / 2 + 1))

    def y_of(ms: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * ms / top_ms

    pen.text((_LEFT, 8), "Main-thread CPU of each frame in flight, drawing excluded", "black", font)
    for n, ms in enumerate(cpu_ms):
        x = _LEFT + (right - _LEFT) * n / len(cpu_ms)
        pen.line((x, _BOTTOM, x, y_of(ms)), "#4f84a3")
    for ms in range(0, top_ms + 1, 2):
        pen.line((_LEFT, y_of(ms), right, y_of(ms)), "#c0392b" if ms == _TARGET_MS else "#dddddd")
        pen.text((_LEFT - 6, y_of(ms)), f"{ms} ms", "black", font, "rm")
    pen.text((right, y_of(_TARGET_MS) - 3), "target for p99", "#c0392b", font, "rb")
    for second in range(0, int(seconds) + 1, 5):
        x = _LEFT + (right - _LEFT) * second / seconds
        pen.text((x, _BOTTOM + 6), f"{second} s", "black", font, "mt")
    return picture
