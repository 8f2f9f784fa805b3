"""Synthesises assets/sounds. Run it after changing a sound: python scripts/make_sounds.py"""

import wave
from pathlib import Path

import numpy as np

RATE = 22_050


def burst(seed: int, seconds: float, low_hz: float, high_hz: float, decay_s: float) -> np.ndarray:
    """Noise in a band, which starts softly and dies away."""
    count = int(seconds * RATE)
    hz, time = np.fft.rfftfreq(count, 1 / RATE) + 1, np.arange(count) / RATE
    band = 1 / (1 + (low_hz / hz) ** 4) / (1 + (hz / high_hz) ** 4)
    noise = np.fft.irfft(np.fft.rfft(np.random.default_rng(seed).normal(size=count)) * band, count)
    return noise / noise.std() * (1 - np.exp(-time / 0.004)) * np.exp(-time / decay_s)


def knock(seconds: float, hz: float, decay_s: float) -> np.ndarray:
    time = np.arange(int(seconds * RATE)) / RATE
    return np.sin(2 * np.pi * hz * time * (1 - time)) * np.exp(-time / decay_s)


def make_sounds(folder: Path) -> None:
    sounds = {
        "dig": (0.30, burst(1, 0.2, 350, 2600, 0.04) + 1.5 * knock(0.2, 95, 0.035)),
        "place": (0.30, burst(2, 0.16, 700, 2200, 0.008) + 3 * knock(0.16, 190, 0.028)),
        "step": (0.14, burst(3, 0.18, 180, 1300, 0.032) + 0.3 * burst(4, 0.18, 2000, 5000, 0.04)),
    }
    folder.mkdir(exist_ok=True)
    for name, (peak, samples) in sounds.items():
        samples = samples * np.linspace(1, 0, len(samples)) ** 0.3
        with wave.open(str(folder / f"{name}.wav"), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes(
                (samples / np.abs(samples).max() * peak * 32767).astype("<i2").tobytes()
            )


if __name__ == "__main__":
    make_sounds(Path(__file__).parents[1] / "assets" / "sounds")
