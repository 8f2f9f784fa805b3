"""Paints assets/atlas.png. Run it after changing a texture: python scripts/make_atlas.py

A block's texture has one texel a voxel and wraps at its edges. A plant's is stretched over a stack
of plant voxels, so it is drawn far wider than it will look.
"""

import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

SIZE = 128
COLUMNS = 8
Y, X = np.mgrid[:SIZE, :SIZE]

Array = np.ndarray
Random = np.random.Generator


def rgb(code: str) -> Array:
    return np.array(list(bytes.fromhex(code)), float)


def blotches(random: Random, width: float, height: float | None = None) -> Array:
    """Noise that wraps, with features of about this many texels and a deviation of 1."""
    frequency = np.fft.fftfreq(SIZE)
    blur = np.exp(-((frequency * width) ** 2 + (frequency[:, None] * (height or width)) ** 2) * 4)
    noise = np.fft.ifft2(np.fft.fft2(random.normal(size=(SIZE, SIZE))) * blur).real
    return (noise - noise.mean()) / noise.std()


def specks(random: Random) -> Array:
    return random.normal(size=(SIZE, SIZE))


def mix(a: Array, b: Array, amount: Array) -> Array:
    return a + (b - a) * np.clip(amount, 0, 1)[..., None]


def lit(color: Array, change: Array) -> Array:
    return color * (1 + change)[..., None]


def with_alpha(color: Array, alpha: Array | float) -> Array:
    return np.dstack([color, np.broadcast_to(255.0 * alpha, (SIZE, SIZE))])


def stones(random: Random, across: int) -> tuple[Array, Array]:
    """A wrapping mosaic: a random number for each texel's stone, and its distance to a joint."""
    grid = np.mgrid[:across, :across].reshape(2, -1).T
    centres = (grid + random.uniform(0.15, 0.85, grid.shape)) * SIZE / across
    offset = np.abs(np.dstack([Y, X])[:, :, None] - centres)
    distance = np.linalg.norm(np.minimum(offset, SIZE - offset), axis=-1)
    nearest = np.sort(distance, axis=-1)
    return random.normal(size=len(grid))[distance.argmin(-1)], nearest[..., 1] - nearest[..., 0]


def courses(random: Random, height: int, count: int, stagger: float) -> tuple[Array, Array]:
    """Rows of `count` units: a random number for each texel's unit, and where the joints are."""
    row = Y // height
    along = (X + (row * stagger * SIZE / count).astype(int)) % SIZE * count
    return random.normal(size=(SIZE, count))[row, along // SIZE], along % SIZE < count


def mottled(dark: str, light: str, grain: float, size: float = 7) -> Callable[[Random], Array]:
    def paint(random: Random) -> Array:
        amount = 0.5 + 0.17 * blotches(random, size) + 0.1 * blotches(random, 2.5)
        return lit(mix(rgb(dark), rgb(light), amount), grain * specks(random))

    return paint


def layered(dark: str, light: str) -> Callable[[Random], Array]:
    def paint(random: Random) -> Array:
        amount = 0.5 + 0.17 * blotches(random, 18, 3) + 0.12 * blotches(random, 5)
        return lit(mix(rgb(dark), rgb(light), amount), 0.03 * specks(random))

    return paint


def gravel(random: Random) -> Array:
    tone, joint = stones(random, 36)
    return lit(
        mix(rgb("7d7a76"), rgb("a0937e"), 0.5 + 0.3 * tone), 0.09 * tone - 0.2 * (joint < 0.4)
    )


def scree(random: Random) -> Array:
    tone, joint = stones(random, 15)
    return lit(mix(rgb("77746f"), rgb("9b968c"), 0.5 + 0.35 * tone), -0.24 * (joint < 0.9))


def strewn(
    ground: Callable[[Random], Array], across: int, shares: dict[str, float]
) -> Callable[[Random], Array]:
    """Flecks on a ground. Each color has its share of the area."""

    def paint(random: Random) -> Array:
        color, (tone, _) = ground(random), stones(random, across)
        rank = np.unique(tone, return_inverse=True)[1].reshape(tone.shape) / across**2
        for code, share in shares.items():
            color, rank = mix(color, rgb(code), (rank >= 0) & (rank < share)), rank - share
        return lit(color, 0.04 * specks(random))

    return paint


def bark(dark: str, light: str) -> Callable[[Random], Array]:
    def paint(random: Random) -> Array:
        furrows = blotches(random, 1.6, 13)
        return lit(mix(rgb(dark), rgb(light), 0.55 + 0.27 * furrows), 0.04 * specks(random))

    return paint


def birch_bark(random: Random) -> Array:
    scars = blotches(random, 6, 1.4) > 1.3
    return lit(mix(rgb("e2ddd0"), rgb("45403a"), scars), 0.03 * blotches(random, 3))


def rings(random: Random) -> Array:
    radius = np.hypot(X % 32 - 15.5, Y % 32 - 15.5) + 0.35 * blotches(random, 8)
    wood = mix(rgb("d2ab72"), rgb("9c7140"), 0.4 + 0.6 * np.cos(radius * 2 * np.pi / 3.6))
    return lit(wood, 0.02 * specks(random))


def foliage(dark: str, light: str) -> Callable[[Random], Array]:
    def paint(random: Random) -> Array:
        tone, _ = stones(random, 40)
        color = mix(rgb(dark), rgb(light), 0.5 + 0.24 * tone + 0.14 * blotches(random, 12))
        return with_alpha(lit(color, 0.04 * specks(random)), blotches(random, 2.6) > -0.85)

    return paint


def planks(dark: str, light: str) -> Callable[[Random], Array]:
    def paint(random: Random) -> Array:
        tone, ends = courses(random, 8, 2, 0.375)
        wood = mix(rgb(dark), rgb(light), 0.5 + 0.16 * tone + 0.17 * blotches(random, 20, 1))
        return lit(wood, -0.27 * (ends | (Y % 8 == 7)))

    return paint


def brick(height: int) -> Callable[[Random], Array]:
    def paint(random: Random) -> Array:
        tone, ends = courses(random, height, 11, 0.5)
        clay = mix(rgb("8f3f2c"), rgb("bd6644"), 0.5 + 0.24 * tone)
        return lit(mix(clay, rgb("b5a693"), ends | (Y % height == 0)), 0.035 * specks(random))

    return paint


def cobble(random: Random) -> Array:
    tone, joint = stones(random, 11)
    stone = lit(mix(rgb("85858a"), rgb("a39c8e"), 0.5 + 0.3 * tone), 0.06 * np.roll(tone, 1))
    return lit(mix(stone, rgb("56534e"), joint < 1.1), 0.035 * specks(random))


def masonry(random: Random) -> Array:
    tone, ends = courses(random, 16, 5, 0.4)
    stone = mix(rgb("827e76"), rgb("aaa394"), 0.5 + 0.22 * tone + 0.1 * blotches(random, 5))
    stone = mix(stone, rgb("55524a"), 0.8 * (ends | (Y % 16 == 0)))
    mossy = 0.5 * (blotches(random, 16) + 0.7 * blotches(random, 2.5) - 1.1)
    return lit(mix(stone, rgb("5a7038"), mossy), 0.035 * specks(random))


def tile(random: Random) -> Array:
    tone, _ = courses(random, 8, 16, 0)
    glaze = mix(rgb("e6e2d6"), rgb("4f84a3"), (X // 8 + Y // 8) % 2)
    return lit(mix(glaze, rgb("b4b2aa"), (X % 8 == 0) | (Y % 8 == 0)), 0.025 * tone)


def shingle(random: Random) -> Array:
    tone, ends = courses(random, 8, 16, 0.5)
    clay = mix(rgb("8a3b2a"), rgb("b85c3a"), 0.5 + 0.22 * tone)
    return lit(clay, 0.035 * (Y % 8 - 4) - 0.2 * (Y % 8 == 0) - 0.16 * ends)


def metal(random: Random) -> Array:
    seams = (X % 32 == 0) | (Y % 32 == 0)
    rivets = np.isin(X % 32, (3, 29)) & (Y % 8 == 4)
    return lit(rgb("9aa3ad"), 0.025 * blotches(random, 16, 1) - 0.2 * seams + 0.2 * rivets)


def grate(_: Random) -> Array:
    return mix(rgb("15191c"), rgb("7d858e"), (X % 2 == 0) | (Y % 4 == 0))


def see_through(code: str, alpha: float) -> Callable[[Random], Array]:
    return lambda random: with_alpha(lit(rgb(code), 0.01 * blotches(random, 14)), alpha)


def blades(random: Random, tops: list[float], root: str = "527f2e", end: str = "93b74f") -> Array:
    """Tapering blades of grass that reach these fractions of the texture's height."""
    up = 1 - Y / (SIZE - 1)
    covered = np.zeros((SIZE, SIZE), bool)
    for n, top in enumerate(tops):
        tip = SIZE * (n + 0.5) / len(tops) + random.uniform(-8, 8)
        middle = 64 + (tip - 64) * (0.45 + 0.55 * (up / top) ** 2)
        covered |= np.abs(X - middle) < 21 * np.sqrt(np.clip(1 - up / top, 0, 1))
    return with_alpha(mix(rgb(root), rgb(end), up), covered)


def flower(petal: str, heart: str) -> Callable[[Random], Array]:
    def paint(random: Random) -> Array:
        texels = blades(random, [0.3, 0.42])
        texels[(np.abs(X - 63.5) < 9) & (Y > 16), 3] = 255
        head = np.hypot((X - 63.5) / 64, (Y - 10) / 10)
        texels[Y < 20, :3] = lit(rgb(petal), 0.1 * np.cos(X / 5))[Y < 20]
        texels[head < 0.3, :3] = rgb(heart)
        texels[head < 1, 3] = 255
        return texels

    return paint


def spike(head: str, length: int) -> Callable[[Random], Array]:
    """A stalk with a head that is this many texels long."""

    def paint(random: Random) -> Array:
        texels = blades(random, [0.35, 0.55])
        texels[np.abs(X - 63.5) < 16, 3] = 255
        inside = (length > Y) & (np.abs(X - 63.5) < 24 + 40 * np.sqrt(Y / length))
        texels[inside] = with_alpha(lit(rgb(head), 0.14 * blotches(random, 30, 3)), 1)[inside]
        return texels

    return paint


def ember(random: Random) -> Array:
    """Dark scales, with the fire showing between them and through the thinnest."""
    tone, joint = stones(random, 26)
    heat = 0.42 + 0.17 * blotches(random, 9) + 0.09 * tone + 0.34 * (joint < 0.7)
    dull = mix(rgb("1d100c"), rgb("c22e08"), 2.6 * heat - 0.55)
    return mix(mix(dull, rgb("ff8a14"), 3.5 * heat - 2), rgb("ffd66b"), 4 * heat - 3.4)


def char(random: Random) -> Array:
    tone, joint = stones(random, 26)
    coal = mix(rgb("1c1a19"), rgb("3a3531"), 0.45 + 0.16 * tone + 0.2 * blotches(random, 10))
    coal = mix(coal, rgb("6b6660"), 0.3 * (blotches(random, 14) + 0.7 * blotches(random, 2) - 0.6))
    return lit(coal, 0.06 * specks(random) - 0.3 * (joint < 0.6))


TEXTURES: dict[str, Callable[[Random], Array]] = {
    "grass": mottled("507a30", "70953f", 0.075),
    "dirt": mottled("5a4029", "7f5f3e", 0.07, 4),
    "stone": mottled("73716f", "989590", 0.04),
    "sand": mottled("d0bb8a", "e4d3a6", 0.03),
    "gravel": gravel,
    "snow": mottled("c6d0df", "dfe5ee", 0.015),
    "limestone": layered("8f8778", "b1a894"),
    "slate": layered("5c5d62", "7d7d80"),
    "moss": mottled("41622a", "66803a", 0.07, 5),
    "water": see_through("2b6f8c", 0.45),
    "bark": bark("46331f", "7a5c3c"),
    "birch_bark": birch_bark,
    "rings": rings,
    "leaves": foliage("2f5e22", "6a9c38"),
    "needles": foliage("1f4529", "44703c"),
    "golden_leaves": foliage("8f8f28", "d9b943"),
    "tuft": lambda random: blades(random, [0.72, 1.0, 0.85]),
    "poppy": flower("e0382b", "331c18"),
    "daisy": flower("f4f2ea", "f2c230"),
    "cornflower": flower("5673e0", "39308c"),
    "planks": planks("a67c48", "d1a86e"),
    "dark_planks": planks("4b3220", "745033"),
    "brick": brick(4),
    "brick_top": brick(8),
    "cobble": cobble,
    "plaster": mottled("e2dac8", "efe9db", 0.008, 10),
    "tile": tile,
    "shingle": shingle,
    "metal": metal,
    "glass": see_through("bfe0ea", 0.22),
    "lamp": mottled("ffd98c", "fff1c4", 0.01, 3),
    "spring": mottled("3f7f9c", "a9dbe8", 0.12, 2),
    "grate": grate,
    "ember": ember,
    "burning_leaves": foliage("7a1606", "ffa028"),
    "char": char,
    "ash": mottled("55524f", "8a8681", 0.06, 4),
    "meadow": strewn(mottled("558031", "789c40", 0.06), 96, {"d9c846": 0.018, "dfdfc8": 0.008}),
    "heather": strewn(mottled("55623a", "7c7a48", 0.06), 64, {"96608f": 0.2, "70496e": 0.16}),
    "sedge": mottled("66742f", "9a9a4c", 0.08, 5),
    "leaf_litter": strewn(
        mottled("5e4b2b", "756036", 0.04), 48, {"8a642f": 0.2, "9a7d3e": 0.1, "63712f": 0.26}
    ),
    "needle_litter": mottled("57492e", "7f6b40", 0.09, 3),
    "mud": mottled("3f3826", "5c5134", 0.03),
    "scree": scree,
    "red_sand": mottled("bd7443", "d4945a", 0.035),
    "red_rock": layered("94452b", "b9683e"),
    "ochre_rock": layered("b87a45", "d7a36a"),
    "dripstone": bark("a08b6c", "d8c9a8"),
    "crystal": mottled("0d5a8c", "38b4c8", 0.08, 5),
    "amethyst": mottled("3f2490", "9460cf", 0.08, 5),
    "masonry": masonry,
    "pine_bark": bark("5c3620", "a5683a"),
    "blossom": foliage("d982a4", "fbdbe4"),
    "red_leaves": foliage("962c18", "e0762a"),
    "willow_leaves": foliage("587f34", "a3bd5e"),
    "snowy_needles": foliage("567a68", "f4f8fc"),
    "fern": foliage("33702a", "74b340"),
    "toadstool": strewn(mottled("b8241a", "d93c22", 0.02), 96, {"f2ead8": 0.14}),
    "mushroom": mottled("c9b48e", "eadfc4", 0.03, 3),
    "reed": spike("5a3a20", 22),
    "lupin": spike("8d5fd6", 56),
    "buttercup": flower("f7d630", "d99a14"),
    "dry_tuft": lambda random: blades(random, [0.9, 0.7, 1.0], "8a7a3c", "d8c37c"),
    "unknown": lambda _: mix(rgb("d62bd0"), rgb("241c26"), (X // 2 + Y // 2) % 2),
}


def make_atlas(path: Path) -> None:
    atlas = Image.new("RGBA", (COLUMNS * SIZE, -(-len(TEXTURES) // COLUMNS) * SIZE))
    for n, (name, paint) in enumerate(TEXTURES.items()):
        texels = paint(np.random.default_rng(zlib.crc32(name.encode())))
        image = Image.fromarray(texels.round().clip(0, 255).astype(np.uint8))
        atlas.paste(image, (n % COLUMNS * SIZE, n // COLUMNS * SIZE))
    names = PngImagePlugin.PngInfo()
    names.add_text("tiles", " ".join(TEXTURES))
    atlas.save(path, pnginfo=names, optimize=True)


if __name__ == "__main__":
    make_atlas(Path(__file__).parents[1] / "assets" / "atlas.png")
