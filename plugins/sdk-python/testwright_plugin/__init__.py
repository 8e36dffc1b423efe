"""Write a Testwright plugin in Python: define `refine`, `render`, `collect` or `evaluate`.

The classes are the generated bindings, with a few more methods. `__init__.pyi` has their types.
"""

import json
from typing import Any

from wit_world.imports.host import Attempt, Prompt, Run, Step, Target, Turn, log
from wit_world.imports.host import setting as _setting
from wit_world.imports.types import (
    Finding,
    Line,
    Message,
    Mutant,
    Observation,
    Question,
    Reply,
    Role,
    Section,
    Span,
    Test,
)

__all__ = [
    "Attempt",
    "Finding",
    "Line",
    "Message",
    "Mutant",
    "Observation",
    "Prompt",
    "Question",
    "Reply",
    "Role",
    "Run",
    "Section",
    "Span",
    "Step",
    "Target",
    "Test",
    "Turn",
    "code",
    "log",
    "question",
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


def question(topic: str, text: str) -> Question:
    return Question(topic, [Message(Role.USER, text)], False)


Prompt.has = lambda self, kind: any(section.kind == kind for section in self.sections())
Prompt.without_retry = lambda self: self.without_kind("failed-test").without_kind("failure")
Turn.target = lambda self: self.prompt().target()
Run.results = lambda self: json.loads(self.json())
Run.emit_text = lambda self, path, text: self.emit(path, text.encode())
Step.document = lambda self: json.loads(self.json())
