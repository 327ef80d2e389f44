"""Loads the plugin with a stand-in for the `ctx` of later versions of Hermes, and prints what it registered."""

import importlib.util
import json
import sys
from collections import defaultdict
from pathlib import Path

folder, settings = Path(sys.argv[1]), json.loads(sys.argv[2])
calls = defaultdict(list)


class Context:
    """As under `hermes plugins validate`, every method that it does not know returns None."""

    def get_config(self, key, default=None):
        return settings.get(key, default)

    def __getattr__(self, method):
        return lambda *args, **named: calls[method].append(str(args[0] if args else named["name"]))


spec = importlib.util.spec_from_file_location("sharelet_plugin", folder / "__init__.py")
plugin = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(plugin)
plugin.register(Context())
print(json.dumps(calls))
