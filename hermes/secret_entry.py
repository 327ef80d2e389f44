"""`/secret` and the desktop's key button. A value goes to Sharelet's command line on standard input, and nowhere else."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from getpass import getpass
from typing import Any

from .door import Refused
from .host import Json, hermes, is_credential
from .launch import Unavailable
from .plugin import Plugin

SAVE_SECONDS = 20
NOT_IN_CHAT = (
    "Nothing was saved: a chat is no place for a secret. Ask me to request it, and you get a private link. "
    "Or use the key button in Hermes Desktop, or run: hermes sharelet secret set NAME"
)
TYPED_VALUE = "Nothing was saved. Give only the name. If you typed a secret, it is in a history now, so change it."

WITH_ARGUMENTS = re.compile(r"\s*/secret(@\w+)?[\s=:]+\S", re.IGNORECASE)
# An earlier message, as a reply or a channel's history quotes it.
QUOTED_ARGUMENTS = re.compile(r"(?<!\S)(/secret(@\w+)?)[ \t]+\S.*", re.IGNORECASE)


class NotSaved(Exception):
    """Its message never holds the value."""


def register(plugin: Plugin) -> None:
    plugin.ctx.register_hook("pre_gateway_dispatch", _before_dispatch)
    # A chat that is busy hands a message to the running turn without calling that hook.
    plugin.wrapping.wrap("gateway.platforms.base", "BasePlatformAdapter.handle_message", _on_arrival)
    plugin.ctx.register_command(
        "secret", lambda text: _command(plugin, text), "Give Hermes a secret that it never sees", "[--env] [NAME]"
    )


def save(plugin: Plugin, entry: Json) -> Json:
    """`entry` has `name` and `value`, and may have `username`, `hosts`, `tell` and `inEnv`."""
    name = _checked(str(entry["name"]))
    return _save(plugin, name, str(entry["value"]), _placement(plugin, name, entry))


def _placement(plugin: Plugin, name: str, form: Json) -> Json:
    """Asks the service where the value belongs. The question holds neither the name nor the value."""
    body = {key: form[key] for key in ("username", "hosts", "tell", "inEnv") if form.get(key)}
    try:
        return dict(plugin.profile().door.request("/secrets/placement", {**body, "isCredential": is_credential(name)}))
    except (Unavailable, Refused) as error:
        raise NotSaved(str(error)) from None


def _save(plugin: Plugin, name: str, value: str, placement: Json) -> Json:
    env = placement["env"]
    # Hermes drops other characters without a word, and expands ${…} when it starts.
    if env and not (value.isascii() and value.isprintable() and "${" not in value):
        raise NotSaved("Hermes's .env takes one line of ASCII without ${. Save it under another name, outside .env.")
    flags = ["--exact", *placement["flags"]]
    saved = _set(plugin, name, flags, input=value.encode("utf-8", "surrogatepass"), stderr=subprocess.DEVNULL)
    if env:
        _write_env(name, value, pass_through=env["passThrough"])
    return {**saved, "inEnv": bool(env)}


def _set(plugin: Plugin, name: str, flags: list[str], **streams: Any) -> Json:
    profile = plugin.profile()
    try:
        ended = subprocess.run(
            profile.launcher.command("--json", "secret", "set", *flags, "--", name),
            env=profile.launcher.environment(),
            stdout=subprocess.PIPE,
            check=False,
            timeout=SAVE_SECONDS if "input" in streams else None,
            **streams,
        )
    except Unavailable as error:
        raise NotSaved(str(error)) from None
    except subprocess.TimeoutExpired:
        raise NotSaved("Replacing a secret needs your passkey. Do it in Sharelet's console.") from None
    answer: Json = json.loads(ended.stdout or b"{}")
    if ended.returncode != 0:
        raise NotSaved(answer.get("error", {}).get("message", "Sharelet's command failed."))
    return answer


def _checked(name: str) -> str:
    """The name becomes a process argument, so a value in its place must stop here."""
    if not (name.isascii() and name.isidentifier()):
        raise NotSaved("A name has letters, digits and underscores, as in DEPLOY_TOKEN.")
    return name


def _write_env(name: str, value: str, *, pass_through: bool) -> None:
    config = hermes("hermes_cli.config")
    path = config.get_env_path()
    # Hermes keeps the mode of a file that exists.
    with suppress(FileNotFoundError):
        path.chmod(0o600)
    with suppress(ValueError):
        config.save_env_value_secure(name, value)
    if config.load_env().get(name) != value:
        raise NotSaved("Hermes did not write it to its .env, as in a managed install. It is only masked.")
    if not pass_through:
        return
    config.require_readable_config_before_write()
    raw = config.read_raw_config()
    terminal = raw["terminal"] = raw.get("terminal") or {}
    terminal["env_passthrough"] = list(dict.fromkeys([*(terminal.get("env_passthrough") or []), name]))
    config.save_config(raw)
    hermes("tools.env_passthrough").register_env_passthrough([name])


def _before_dispatch(event: Any, **_: object) -> Json | None:
    """Before the gateway logs or stores the message."""
    return {"action": "rewrite", "text": "/secret"} if WITH_ARGUMENTS.match(event.text or "") else None


async def _on_arrival(handle: Callable[..., Any], adapter: Any, event: Any) -> None:
    if WITH_ARGUMENTS.match(event.text or ""):
        event.text = "/secret"
    for field in ("reply_to_text", "channel_context"):
        if quoted := getattr(event, field, None):
            setattr(event, field, "/secret" if WITH_ARGUMENTS.match(quoted) else QUOTED_ARGUMENTS.sub(r"\1", quoted))
    chat = event.source.chat_id
    if event.text == "/secret" and any(f":{chat}" in key for key in getattr(adapter, "_active_sessions", ())):
        # Hermes would take it for a new instruction, and break off its work.
        await adapter.send(chat, NOT_IN_CHAT, reply_to=event.message_id)
    else:
        await handle(adapter, event)


def _command(plugin: Plugin, text: str) -> str:
    words = [word for word in text.split() if word != "--env"]
    app = getattr(hermes("hermes_cli.plugins").get_plugin_manager()._cli_ref, "_app", None)
    if not app or not sys.stdin.isatty():
        return NOT_IN_CHAT
    if len(words) > 1 or "=" in text:
        return TYPED_VALUE

    def ask() -> Json:
        name = _checked(words[0] if words else input("Name, such as DEPLOY_TOKEN: ").strip())
        placement = _placement(plugin, name, {"inEnv": "--env" in text.split()})
        if not placement["env"]:
            # Sharelet's own prompt takes several pasted lines.
            return _set(plugin, name, placement["flags"])
        # Hermes's own prompt writes to sys.stdout, which its interface holds back meanwhile.
        value = getpass(f"Value of {name} (not shown): ")
        return _save(plugin, name, value, placement)

    try:
        saved = _with_terminal(app, ask)
    except NotSaved as error:
        return str(error)
    if saved.get("inEnv"):
        return f"{saved['name']} is saved in this profile's .env, and masked."
    if saved["maskOnly"]:
        return f"{saved['name']} is saved, and is still only masked. To lend it, change that in Sharelet's console."
    if saved["expiresAt"] and saved["expiresAt"] <= time.time() * 1000:
        return f"{saved['name']} is saved, but has expired. To lend it again, edit it in Sharelet's console."
    return f"{saved['name']} is saved. Tell Hermes to use ${saved['name']} when you want it to."


def _with_terminal(app: Any, work: Callable[[], Json]) -> Json:
    """Hermes's prompt owns the terminal on another thread, and must let go of it meanwhile."""
    import asyncio

    def guarded() -> Json:
        try:
            return work()
        except (EOFError, KeyboardInterrupt):
            raise NotSaved("Nothing was saved.") from None

    async def suspended() -> Json:
        return dict(await hermes("prompt_toolkit.application").run_in_terminal(guarded, in_executor=True))

    return asyncio.run_coroutine_threadsafe(suspended(), app.loop).result()
