"""What Hermes does for a conversation without a tool call, and so without the guard seeing it."""

import dataclasses
import os
import shlex
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from ..door import Refused
from ..host import Json, hermes, session_value
from ..launch import Unavailable
from ..plugin import Plugin
from .confinement import Confinement, current
from .interception import confined

Expansion = tuple[str | None, str | None]

# The id of the service's guard, and its `SIDE_ROUTE`.
GUARD = "dry-run"
SIDE_ROUTE = "(side route)"
LISTED_FILES = 200
OWN_TOOLS = "This conversation is in a dry run, which cannot confine the tools of {}. Choose another model provider."


def register(plugin: Plugin) -> None:
    for module, name, around in (
        ("agent.skill_preprocessing", "run_inline_shell", _inline_shell),
        ("agent.context_references", "_expand_reference", _reference),
        ("tools.checkpoint_manager", "CheckpointManager.ensure_checkpoint", _checkpoint),
        ("hermes_cli.plugins", "PluginContext.dispatch_tool", _dispatch),
        ("subprocess", "Popen.__init__", _own_git),
        ("agent.codex_runtime", "run_codex_app_server_turn", _codex_turn),
    ):
        plugin.wrapping.wrap(module, name, partial(around, plugin))
    plugin.ctx.register_middleware("llm_execution", partial(_model_call, plugin))


def _covering(plugin: Plugin, session: str = "", directory: object = None) -> Confinement | None:
    """The present conversation's dry run. Raises if one is on somewhere and the service cannot be asked."""
    if confinement := current():
        return confinement
    profile = plugin.profile()
    if not _is_any_on(plugin):
        return None
    place = {**plugin.place(session), **({"directory": str(directory)} if directory else {})}
    body = {"call": {"tool": SIDE_ROUTE, "args": {}, "place": place}, "guards": [GUARD]}
    through = profile.request("/hermes/calls", body).get("through")
    return Confinement(profile, through["input"]) if through else None


def _is_any_on(plugin: Plugin) -> bool:
    return any(each["guard"] == GUARD for each in plugin.profile().manifest().get("calls", ()))


def _own_git(plugin: Plugin, start: Callable[..., None], process: Any, /, *args: Any, **kwargs: Any) -> None:
    """Hermes asks git about the real folder for its prompt, and `git status` would refresh the index there."""
    words = args[0] if args else None
    if isinstance(words, list) and words[:1] == ["git"] and "status" in words and _is_any_on(plugin):
        args = (["git", "--no-optional-locks", *words[1:]], *args[1:])
    start(process, *args, **kwargs)


def _may_be_covered(plugin: Plugin, session: str = "") -> bool:
    try:
        return _covering(plugin, session) is not None
    except (Unavailable, Refused):
        return True


def _inline_shell(plugin: Plugin, original: Callable[..., str], /, *args: Any, **kwargs: Any) -> str:
    """A skill's commands also run when a slash command or a flag loads it."""
    run = partial(original, *args, **kwargs)
    try:
        confinement = _covering(plugin)
    except (Unavailable, Refused) as error:
        return f"[inline-shell error: {error}]"
    return confined(confinement, run) if confinement and not current() else run()


async def _reference(
    plugin: Plugin, original: Callable[..., Awaitable[Expansion]], reference: Any, cwd: Path, /, **options: Any
) -> Expansion:
    """`@file`, `@folder`, `@diff`, `@staged` and `@git` show the dry run, which is what the agent works on."""
    import asyncio

    def expand(reference: Any = reference, **changed: Any) -> Expansion:
        async def expanding() -> Expansion:
            return await original(reference, cwd, **{**options, **changed})

        return asyncio.run(expanding())

    def inside() -> Expansion | None:
        confinement = _covering(plugin, directory=cwd)
        if not confinement:
            return None
        if reference.kind not in ("file", "folder"):
            return confined(confinement, expand)
        references = hermes("agent.context_references")
        path = references._resolve_path(cwd, reference.target, allowed_root=options.get("allowed_root"))
        references._ensure_reference_path_allowed(path)
        if not confinement.holds(str(path)):
            return None
        if reference.kind == "folder":
            return None, f"📁 {reference.raw}\n{_listing(confinement, path)}"
        with confinement.copy_of(str(path)) as copy:
            warning, block = expand(dataclasses.replace(reference, target=str(copy)), allowed_root=copy.parent)
        return warning, block and block.replace(str(copy), str(path))

    try:
        is_local = reference.kind in ("file", "folder", "diff", "staged", "git")
        expansion = await asyncio.to_thread(inside) if is_local and not current() else None
    except Exception as error:
        return f"{reference.raw}: {error}", None
    return expansion or await original(reference, cwd, **options)


def _listing(confinement: Confinement, folder: Path) -> str:
    files = "{ rg --files || find . -name '.?*' -prune -o ! -type d -print | cut -c 3-; } 2>/dev/null"
    found = confinement.ask(f"cd {shlex.quote(str(folder))} && {files} | sort | head -n {LISTED_FILES + 1}")
    names = found.decode(errors="replace").splitlines()
    shown = [*names[:LISTED_FILES], *(["..."] if len(names) > LISTED_FILES else [])]
    return "\n".join([f"{folder}{os.sep}", *(f"- {name}" for name in shown)])


def _checkpoint(plugin: Plugin, original: Callable[..., bool], manager: Any, /, *args: Any, **kwargs: Any) -> bool:
    """It would copy whichever real folder the model names, and that folder is not about to change."""
    return False if manager.enabled and _may_be_covered(plugin) else original(manager, *args, **kwargs)


def _dispatch(plugin: Plugin, original: Callable[..., Any], ctx: Any, /, tool_name: str, args: Json, **ids: Any) -> Any:
    """Another plugin's call of a tool is judged like the model's. This plugin's are a guest's, in no conversation."""
    session = ids.get("session_id") or session_value("HERMES_SESSION_ID")
    if ctx.manifest.name == plugin.ctx.manifest.name or not _may_be_covered(plugin, session):
        return original(ctx, tool_name, args, **ids)
    ids["task_id"] = ids.get("task_id") or session or f"plugin-{ctx.manifest.name}"
    return hermes("hermes_cli.middleware").run_tool_execution_middleware(
        tool_name, args, partial(original, ctx, tool_name, **ids), task_id=ids["task_id"], session_id=session
    )


def _codex_turn(plugin: Plugin, original: Callable[..., Json], agent: Any, /, **turn: Any) -> Json:
    if not _may_be_covered(plugin, agent.session_id):
        return original(agent, **turn)
    reason = OWN_TOOLS.format("the Codex runtime")
    return {"final_response": reason, "messages": turn["messages"], "api_calls": 0, "completed": False}


def _model_call(plugin: Plugin, request: Json, next_call: Callable[[Json], Any], **call: Any) -> Any:
    """A provider that speaks ACP is an agent on this computer, with tools of its own."""
    is_agent = str(call.get("base_url")).startswith("acp") or str(call.get("provider")).endswith("-acp")
    if not is_agent or not _may_be_covered(plugin, call.get("session_id") or ""):
        return next_call(request)
    message = {"role": "assistant", "content": OWN_TOOLS.format(call.get("provider"))}
    choice = {"index": 0, "finish_reason": "stop", "message": message}
    return hermes("openai.types.chat").ChatCompletion.construct(model=call.get("model"), choices=[choice])
