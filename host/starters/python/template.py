"""Asks for tests in one message."""

from testwright_plugin import Message, Prompt, Role, setting


def render(prompt: Prompt) -> list[Message]:
    target = prompt.target()
    parts = [
        f"In one block of code, test `{target.signature()}`. {setting('advice')}",
        *(f"{section.title}:\n{section.text}" for section in prompt.sections()),
        f"The file begins like this:\n{target.opening()}",
    ]
    return [Message(Role.USER, "\n\n".join(parts))]
