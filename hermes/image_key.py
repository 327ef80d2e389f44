"""Hands over the profile's OpenAI key, which the service asks for only once the owner has allowed it."""

from .host import hermes, home
from .plugin import Plugin


def register(plugin: Plugin) -> None:
    own_home = home()

    def read(_: None) -> str | None:
        scopes = hermes("agent.secret_scope")
        if home() == own_home and not scopes.is_multiplex_active():
            return str(scopes.get_secret("OPENAI_API_KEY") or "") or None
        # Here the environment may hold another profile's key, which a miss in the scope could fall back to.
        return str(scopes.build_profile_secret_scope(home()).get("OPENAI_API_KEY") or "") or None

    plugin.jobs["image_key"] = read
