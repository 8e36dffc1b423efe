"""Turns the functions of `plugin.py` into the exports of its component."""

import sys
import traceback
from typing import Any

import plugin  # type: ignore[import-not-found]
from componentize_py_types import Err  # type: ignore[import-not-found]

from . import Message, Prompt, Run, Step, Turn


def _call(name: str, *given: Any) -> Any:
    try:
        return getattr(plugin, name)(*given)
    except Exception as error:  # noqa: BLE001
        places = [
            f" at {frame.f_code.co_filename.rpartition('/')[2]}:{line}"
            for frame, line in traceback.walk_tb(error.__traceback__)
            if "testwright_plugin" not in frame.f_code.co_filename
        ]
        raise Err(f"{type(error).__name__}: {error}{''.join(places[-1:])}") from None
    finally:
        sys.stdout.flush()


class Refiner:
    def refine(self, turn: Turn) -> None:
        _call("refine", turn)


class Template:
    def render(self, prompt: Prompt) -> list[Message]:
        return _call("render", prompt)

    def extract(self, prompt: Prompt, answer: str) -> list[str]:
        if hasattr(plugin, "extract"):
            return _call("extract", prompt, answer)
        return prompt.target().find_code(answer)


class Collector:
    def collect(self, run: Run) -> None:
        _call("collect", run)


class Evaluator:
    def evaluate(self, step: Step) -> float:
        return float(_call("evaluate", step))
