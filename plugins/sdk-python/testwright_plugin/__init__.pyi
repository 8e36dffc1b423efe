"""The types of the plugin API. `plugin.wit` documents each item in full."""

from dataclasses import dataclass
from enum import Enum
from typing import Any

@dataclass
class Span:
    """Whole lines of a file, counted from 1."""

    path: str
    first_line: int
    last_line: int

@dataclass
class Line:
    """One line of a function's source."""

    number: int
    text: str

@dataclass
class Mutant:
    """A small change to a function's source that a good test would notice."""

    line: int
    mutator: str
    original: str
    replacement: str

@dataclass
class Section:
    """One piece of context. Put your own kinds under a namespace, as in "acme/hints"."""

    kind: str
    title: str
    text: str
    is_code: bool

class Role(Enum):
    SYSTEM = 0
    USER = 1
    ASSISTANT = 2

@dataclass
class Message:
    role: Role
    text: str

@dataclass
class Question:
    """Something to ask the model that is not a request for tests."""

    topic: str
    messages: list[Message]
    one_line: bool

@dataclass
class Reply:
    topic: str
    text: str

@dataclass
class Test:
    """A test of the function that passes."""

    id: int
    title: str
    source: str
    basis: str

@dataclass
class Observation:
    """A call that the probe has made."""

    call: str
    succeeded: bool
    gives: str | None

@dataclass
class Finding:
    """A suspected bug, with a test that fails."""

    kind: str
    property: str
    evidence: str
    test: str

class Target:
    """The function under test."""

    def language(self) -> str: ...
    def framework(self) -> str: ...
    def module(self) -> str: ...
    def path(self) -> str: ...
    def signature(self) -> str: ...
    def doc(self) -> str | None: ...
    def body(self) -> str | None: ...
    def location(self) -> Span | None: ...
    def usages(self) -> list[str]: ...
    def working_calls(self) -> list[str]: ...
    def uncovered(self) -> list[Line]: ...
    def survivors(self) -> list[Mutant]: ...
    def opening(self) -> str: ...
    def rules(self) -> list[str]: ...
    def fact(self, key: str) -> str | None: ...
    def find_code(self, answer: str) -> list[str]: ...
    def definitions(self) -> list[str]: ...
    def example(self) -> str | None: ...

class Prompt:
    """A request for tests of one function. It never changes: its methods return new ones."""

    def target(self) -> Target: ...
    def sections(self) -> list[Section]: ...
    def lineage(self) -> list[str]: ...
    def with_section(self, section: Section) -> Prompt: ...
    def without_kind(self, kind: str) -> Prompt: ...
    def model_continues(self) -> bool: ...
    def with_exchange(self, answer: str, reply: str) -> Prompt: ...
    def exchanges(self) -> int: ...
    def has(self, kind: str) -> bool: ...
    def without_retry(self) -> Prompt:
        """This prompt less the failed test and its error."""

class Attempt:
    """One test that was made from an answer, and how it ran."""

    def answer(self) -> str: ...
    def source(self) -> str: ...
    def verdict(self) -> str: ...
    def failure_kind(self) -> str | None: ...
    def failure_message(self) -> str | None: ...

class Turn:
    """One call of a refiner."""

    def stage(self) -> str: ...
    def prompt(self) -> Prompt: ...
    def attempt(self) -> Attempt | None: ...
    def propose(self, prompt: Prompt) -> None: ...
    def gain(self) -> int: ...
    def can_ask(self) -> bool: ...
    def ask(self, question: Question) -> None: ...
    def reply(self) -> Reply | None: ...
    def tests(self) -> list[Test]: ...
    def observations(self) -> list[Observation]: ...
    def offer(self, code: str) -> None: ...
    def propose_mutant(self, mutant: Mutant) -> None: ...
    def submit(self, code: str) -> None: ...
    def report(self, finding: Finding) -> None: ...
    def reject(self, id: int, why: str) -> None: ...
    def retitle(self, id: int, title: str) -> None: ...
    def target(self) -> Target: ...

class Run:
    """A finished run."""

    def json(self) -> str: ...
    def emit(self, path: str, contents: bytes) -> None: ...
    def results(self) -> Any:
        """The results document, parsed."""
    def emit_text(self, path: str, text: str) -> None: ...

class Step:
    """One step of a scenario, once it is done."""

    def json(self) -> str: ...
    def annotate(self, message: str) -> None: ...
    def document(self) -> Any:
        """That JSON, parsed."""

def setting(name: str) -> Any:
    """The value of a setting that plugin.toml declares."""

def log(text: str) -> None:
    """Writes a line that `--verbose` shows. So does `print`."""

def text(kind: str, title: str, text: str) -> Section:
    """A section of prose."""

def code(kind: str, title: str, text: str) -> Section:
    """A section of source code."""

def question(topic: str, text: str) -> Question:
    """A question of one message."""
