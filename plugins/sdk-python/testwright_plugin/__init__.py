"""Write a Testwright plugin in Python: define `refine`, `render`, `collect` or `evaluate`.

The classes are the generated bindings, with a few more methods. `__init__.pyi` has their types.
"""

import json
from typing import Any

from wit_world.imports.host import Attempt, Prompt, Run, Step, Target, Turn, log
from wit_world.imports.host import setting as _setting
from wit_world.imports.types import Line, Message, Mutant, Role, Section, Span

__all__ = [
    "Attempt",
    "Line",
    "Message",
    "Mutant",
    "Prompt",
    "Role",
    "Run",
    "Section",
    "Span",
    "Step",
    "Target",
    "Turn",
    "code",
    "log",
    "setting",
    "text",
]


def setting(name: str) -> Any:
    value = _setting(name)
    if value is None:
        raise KeyError(f"plugin.toml declares no setting `{name}`")
    return json.loads(value)


def text(kind: str, title: str, text: str) -> Section:
    return Section(kind, title, text, False)


def code(kind: str, title: str, text: str) -> Section:
    return Section(kind, title, text, True)


Prompt.has = lambda self, kind: any(section.kind == kind for section in self.sections())
Prompt.without_retry = lambda self: self.without_kind("failed-test").without_kind("failure")
Turn.target = lambda self: self.prompt().target()
Run.results = lambda self: json.loads(self.json())
Run.emit_text = lambda self, path, text: self.emit(path, text.encode())
Step.document = lambda self: json.loads(self.json())
