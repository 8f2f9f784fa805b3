"""Synthesises assets/sounds. Run it after changing a sound: python scripts/make_sounds.py"""

import wave
from pathlib import Path

import numpy as np

RATE = 22_050
LOOPS = ("fire", "water", "wind", "stream", "waterfall", "surf", "crickets")  # the rest fade out
# These have no high notes, and so are saved with only one sample in this many.
THINNED = {"wind": 4, "waterfall": 2, "surf": 2, "bird_coo": 4, "owl": 4}


def hiss(seed: int, seconds: float, low_hz: float, high_hz: float) -> np.ndarray:
    """Steady noise in a band. Its end runs into its start."""
    count = int(seconds * RATE)
    hz = np.fft.rfftfreq(count, 1 / RATE) + 1
    band = 1 / (1 + (low_hz / hz) ** 4) / (1 + (hz / high_hz) ** 4)
    noise = np.fft.irfft(np.fft.rfft(np.random.default_rng(seed).normal(size=count)) * band, count)
    return noise / noise.std()


def burst(seed: int, seconds: float, low_hz: float, high_hz: float, decay_s: float) -> np.ndarray:
    """Noise in a band, which starts softly and dies away."""
    time = np.arange(int(seconds * RATE)) / RATE
    fade = (1 - np.exp(-time / 0.004)) * np.exp(-time / decay_s)
    return hiss(seed, seconds, low_hz, high_hz) * fade


def knock(seconds: float, hz: float, decay_s: float) -> np.ndarray:
    time = np.arange(int(seconds * RATE)) / RATE
    return np.sin(2 * np.pi * hz * time * (1 - time)) * np.exp(-time / decay_s)


def ring(seconds: float, partials_hz: tuple[float, ...], decay_s: float) -> np.ndarray:
    """A struck object. Its higher partials die sooner."""
    time = np.arange(int(seconds * RATE)) / RATE
    fades = (np.exp(-time * (1 + n / 2) / decay_s) / (1 + n / 2) for n in range(len(partials_hz)))
    return np.sum(
        [np.sin(2 * np.pi * hz * time) * fade for hz, fade in zip(partials_hz, fades, strict=True)],
        0,
    )


def clatter(seed: int, sound: np.ndarray, count: int, within_s: float) -> np.ndarray:
    """A sound, followed by fainter ones of other pitches."""
    random, result, steps = np.random.default_rng(seed), sound.copy(), np.arange(len(sound))
    for delay in random.uniform(0.1, 1, count):
        pitched = (steps - delay * within_s * RATE) * random.uniform(0.75, 1.4)
        result += 0.5 * (1.1 - delay) * np.interp(pitched, steps, sound, 0, 0)
    return result


def crackle(seconds: float) -> np.ndarray:
    """A low, wavering roar, with many faint snaps and a few loud ones."""
    random = np.random.default_rng(14)
    sound = hiss(14, seconds, 50, 320) * (1 + 0.3 * hiss(15, seconds, 1, 5))
    sound += 0.16 * hiss(16, seconds, 900, 4500) * (1 + 0.4 * hiss(17, seconds, 2, 9))
    for n in range(int(26 * seconds)):
        low_hz = random.uniform(600, 3200)
        snap = burst(100 + n, 0.05, low_hz, 2.5 * low_hz, random.uniform(0.001, 0.005))
        places = (random.integers(len(sound)) + np.arange(len(snap))) % len(sound)
        sound[places] += snap / abs(snap).max() * min(1 + 1.6 * random.pareto(1.8), 10)
    return sound


def bubbles(seed: int, seconds: float, count: int, within_s: float) -> np.ndarray:
    """Each rings at a pitch that rises as it nears the surface."""
    random, sound = np.random.default_rng(seed), np.zeros(int(seconds * RATE))
    time = np.arange(int(0.08 * RATE)) / RATE
    for hz in 350 * 7 ** random.uniform(size=count):
        ring = np.sin(2 * np.pi * hz * time * (1 + 9 * time)) * np.exp(-time * hz / 12)
        start = int(random.uniform(0, within_s) * RATE)
        sound[(start + np.arange(len(time))) % len(sound)] += ring * random.uniform(0.1, 1) ** 2
    return sound


def whoosh(seconds: float) -> np.ndarray:
    """A match is struck, and something catches."""
    swell = np.sin(np.pi * np.linspace(0, 1, int(seconds * RATE)) ** 0.5) ** 3
    return hiss(18, seconds, 90, 700) * swell + 0.8 * burst(19, seconds, 2000, 7000, 0.05)


def cycles(seconds: float, count: int, phase: float = 0) -> np.ndarray:
    """A wave from 0 to 1 and back, a whole number of times."""
    turns = count * np.arange(int(seconds * RATE)) / int(seconds * RATE) + phase
    return 0.5 - 0.5 * np.cos(2 * np.pi * turns)


def wind(seconds: float) -> np.ndarray:
    """A low rush, and narrow bands that swell in turn, so that it seems to rise and fall."""
    sound = 1.2 * hiss(30, seconds, 60, 380)
    for n, hz in enumerate((330, 480, 700, 1000)):
        swell = cycles(seconds, 1, -0.09 * n) * (0.5 + 0.5 * cycles(seconds, 3, 0.3 * n))
        sound += hiss(31 + n, seconds, hz, 1.15 * hz) * swell * 300 / hz
    return sound


def surf(seconds: float) -> np.ndarray:
    """Two waves of different sizes. Each builds up, breaks, and hisses away."""
    time = np.arange(int(seconds * RATE)) / RATE

    def swell(delay_s: float, rise_s: float) -> np.ndarray:
        waves = ((0.0, 1.0), (0.54 * seconds, 0.7))
        ages = [((time - start - delay_s) % seconds / rise_s, size) for start, size in waves]
        return np.sum([size * age**3 * np.exp(3 - 3 * age) for age, size in ages], 0)

    roar = hiss(36, seconds, 60, 600) * (0.2 + swell(0, 1.2))
    return roar + hiss(37, seconds, 700, 3200) * (0.04 + 0.5 * swell(0.5, 1.7))


def crickets(seconds: float) -> np.ndarray:
    """A few, each with a pitch and a pace of its own. A chirp is three or four pulses."""
    time = np.arange(int(seconds * RATE)) / RATE
    sound = 0.02 * hiss(38, seconds, 4000, 5200)
    for n, (hz, chirps, size) in enumerate(((4300, 7, 1), (4750, 9, 0.5), (3950, 5, 0.35))):
        age = (time + 0.17 * n) % (seconds / chirps)
        pulses = np.sin(np.pi * age / 0.034) ** 2 * (age < 0.034 * (3 + n % 2))
        sound += size * pulses * np.sin(2 * np.pi * hz * time)
    return sound


def note(seconds: float, *pitches_hz: float, waver: float = 0) -> np.ndarray:
    """A whistle that glides through some pitches, and may waver by a share of its pitch."""
    time = np.arange(int(seconds * RATE)) / RATE
    hz = np.interp(time, np.linspace(0, seconds, len(pitches_hz)), pitches_hz)
    phase = 2 * np.pi * np.cumsum(hz * (1 + waver * np.sin(2 * np.pi * 45 * time))) / RATE
    overtone = 0.08 * np.sin(2 * phase) * (2.2 * max(pitches_hz) < RATE / 2)
    return (np.sin(phase) + overtone) * np.sin(np.pi * time / seconds) ** 1.5


def phrase(*parts: np.ndarray | float) -> np.ndarray:
    """Notes, and rests in seconds, with the faint echo of the open air."""
    pieces = [p if isinstance(p, np.ndarray) else np.zeros(int(p * RATE)) for p in parts]
    return echoing(np.concatenate(pieces), 0.3, 0.2)


def echoing(sound: np.ndarray, seconds: float, share: float) -> np.ndarray:
    tail = burst(39, seconds, 200, 8000, seconds / 5)
    echo = np.convolve(sound, tail)
    return np.pad(sound, (0, len(tail) - 1)) + share * echo * abs(sound).max() / abs(echo).max()


def warble(count: int) -> np.ndarray:
    """A lark's quick run of unlike notes."""
    random, parts = np.random.default_rng(40), list[np.ndarray | float]()
    for _ in range(count):
        each = note(random.uniform(0.04, 0.1), *random.uniform(2700, 5200, 3), waver=0.02)
        parts += [each * random.uniform(0.5, 1), random.uniform(0.01, 0.05)]
    return phrase(*parts)


def nature_sounds() -> dict[str, tuple[float, np.ndarray]]:
    """Each with its peak."""
    chirp = note(0.07, 3300, 4900, 3700)
    trill = [
        part
        for n in range(14)
        for part in (note(0.045, 5400 - 90 * n, 3600 - 60 * n) * min(0.3 + n / 8, 1), 0.028)
    ]
    return {
        "wind": (0.3, wind(9)),
        "stream": (0.35, 0.2 * hiss(41, 4, 300, 3000) + bubbles(42, 4, 1100, 4)),
        "waterfall": (0.6, hiss(43, 3, 70, 700) + 0.6 * hiss(44, 3, 600, 3200)),
        "surf": (0.5, surf(12)),
        "crickets": (0.06, crickets(3)),
        "bird_whistle": (
            0.16,
            phrase(
                *(note(0.22, 1900, 2350, 2300), 0.05, note(0.12, 2750, 2500), 0.04),
                *(
                    note(0.26, 2050, 1750, 2200, waver=0.02),
                    0.08,
                    0.5 * note(0.18, 3400, 4300, waver=0.08),
                ),
            ),
        ),
        "bird_chirp": (0.12, phrase(chirp, 0.13, 0.8 * chirp, 0.2, note(0.09, 3500, 5100, 3400))),
        "bird_trill": (0.11, phrase(*trill, note(0.16, 3000, 4600, 2600))),
        "bird_warble": (0.1, warble(16)),
        "bird_coo": (
            0.13,
            phrase(
                note(0.22, 480, 540, 510), 0.08, note(0.5, 500, 570, 490), 0.15, note(0.2, 500, 460)
            ),
        ),
        "owl": (
            0.14,
            phrase(
                note(0.5, 400, 450, 390),
                0.7,
                note(0.12, 390, 410),
                0.12,
                note(0.8, 420, 440, 360, waver=0.01),
            ),
        ),
        "drip": (0.2, echoing(np.pad(note(0.035, 900, 1250, 2100), (0, 200)), 1.0, 0.3)),
    }


def make_sounds(folder: Path) -> None:
    sounds = {
        "dig": (0.30, burst(1, 0.2, 350, 2600, 0.04) + 1.5 * knock(0.2, 95, 0.035)),
        "place": (0.30, burst(2, 0.16, 700, 2200, 0.008) + 3 * knock(0.16, 190, 0.028)),
        "step": (0.14, burst(3, 0.18, 180, 1300, 0.032) + 0.3 * burst(4, 0.18, 2000, 5000, 0.04)),
        "hit_stone": (
            0.6,
            clatter(5, burst(5, 0.4, 300, 3200, 0.018) + 2 * knock(0.4, 130, 0.04), 5, 0.22),
        ),
        "hit_soil": (0.55, burst(6, 0.35, 70, 600, 0.06) + 2.5 * knock(0.35, 80, 0.06)),
        "hit_wood": (
            0.6,
            clatter(
                7, burst(7, 0.45, 500, 2500, 0.008) + 2 * ring(0.45, (210, 470, 820), 0.06), 2, 0.2
            ),
        ),
        "hit_glass": (
            0.4,
            clatter(
                8, burst(8, 0.6, 3000, 9000, 0.01) + ring(0.6, (2350, 3610, 5270), 0.07), 12, 0.4
            ),
        ),
        "hit_metal": (
            0.45,
            burst(9, 0.9, 1200, 6000, 0.006) + 1.5 * ring(0.9, (430, 1130, 1870, 2760), 0.3),
        ),
        "hit_leaves": (
            0.4,
            clatter(10, burst(10, 0.8, 1500, 7000, 0.12), 6, 0.3) + burst(11, 0.8, 90, 400, 0.1),
        ),
        "blast": (
            0.8,
            2 * burst(12, 1.3, 35, 260, 0.26)
            + clatter(13, burst(13, 1.3, 300, 3500, 0.04), 9, 0.7),
        ),
        "hit_water": (0.5, burst(20, 0.8, 500, 5000, 0.11) + 3 * bubbles(21, 0.8, 30, 0.5)),
        "water": (0.45, 0.12 * hiss(22, 5, 400, 4000) + bubbles(23, 5, 700, 5)),
        "ignite": (0.4, whoosh(0.7)),
        "fire": (0.7, crackle(7)),
    }
    folder.mkdir(exist_ok=True)
    for name, (peak, samples) in (sounds | nature_sounds()).items():
        if name not in LOOPS:
            samples = samples * np.linspace(1, 0, len(samples)) ** 0.3
        if (thinning := THINNED.get(name, 1)) > 1:
            count = len(samples) // thinning
            samples = np.fft.irfft(np.fft.rfft(samples)[: count // 2 + 1], count)
        with wave.open(str(folder / f"{name}.wav"), "wb") as file:
            file.setparams((1, 2, RATE // thinning, 0, "NONE", ""))
            file.writeframes(
                (samples / np.abs(samples).max() * peak * 32767).astype("<i2").tobytes()
            )


if __name__ == "__main__":
    make_sounds(Path(__file__).parents[1] / "assets" / "sounds")
