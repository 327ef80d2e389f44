"""Puts the service's advice to the agent, such as how to use a secret, into each new conversation."""

from .plugin import Plugin


def register(plugin: Plugin) -> None:
    has_sections = hasattr(plugin.ctx, "register_system_prompt_section")

    def advice(*_: object) -> str:
        return str(plugin.profile().manifest().get("guidance", ""))

    def before_turn(is_first_turn: bool = False, **_: object) -> str | None:
        """Hermes 0.19 keeps this with the first message."""
        return advice() if is_first_turn and not has_sections else None

    if has_sections:
        plugin.ctx.register_system_prompt_section("sharelet", advice)
    plugin.ctx.register_hook("pre_llm_call", before_turn)
