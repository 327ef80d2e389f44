"""What the service can ask about this process, and of its model: `HermesJobs` in the service.

An answer goes to the service alone, over a connection on which it has proven itself.
"""

from collections.abc import Callable

from .host import Json, hermes, home, is_credential
from .plugin import Plugin


def register(plugin: Plugin) -> None:
    own_home = home()

    def variable(name: str) -> str | None:
        scopes = hermes("agent.secret_scope")
        if home() == own_home and not scopes.is_multiplex_active():
            return str(scopes.get_secret(name) or "") or None
        # Here the environment may hold another profile's value, which a miss in the scope could fall back to.
        return str(scopes.build_profile_secret_scope(home()).get(name) or "") or None

    def complete(job: Json) -> str | None:
        llm = getattr(plugin.ctx, "llm", None)
        if llm is None:
            return None
        return str(llm.complete(job["messages"], timeout=job["seconds"], purpose=job["purpose"]).text or "")

    facts: dict[str, Callable[[str], object]] = {
        "variable": variable,
        "isOn": _is_on,
        "isCredential": is_credential,
        "confinement": _confinement_of,
    }
    plugin.jobs["read"] = lambda job: facts[job["fact"]](job["name"])
    plugin.jobs["complete"] = complete


def _is_on(setting: str) -> bool:
    config = hermes("hermes_cli.config")
    return bool(config.cfg_get(config.load_config(), *setting.split(".")))


def _confinement_of(process_id: str) -> str | None:
    """A runner marks the session, or else the process that Hermes keeps in it."""
    session = hermes("tools.process_registry").process_registry.get(process_id)
    return getattr(session, "confinement", None) or getattr(getattr(session, "process", None), "confinement", None)
