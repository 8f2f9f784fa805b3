"""Runs a measurement in a fresh process: Ursina starts only once, and memory must begin clean."""

import importlib
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from typing import Any


def _call(module: str, function: str, *arguments: Any) -> Any:
    return getattr(importlib.import_module(f"game.bench.{module}"), function)(*arguments)


def apart(module: str, function: str, *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_call, module, function, *arguments).result()
