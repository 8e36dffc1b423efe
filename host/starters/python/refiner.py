"""Gives the model a piece of advice after a test fails."""

from testwright_plugin import Turn, setting, text


def refine(turn: Turn) -> None:
    prompt = turn.prompt()
    # Without this check, it would propose the same thing after every failure.
    if not prompt.has("{{name}}/advice"):
        section = text("{{name}}/advice", "Advice", setting("advice"))
        turn.propose(prompt.without_retry().with_section(section))
