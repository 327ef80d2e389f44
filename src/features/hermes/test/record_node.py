"""Tells a later Hermes's package manager that its Node.js is in tools/node, which it would otherwise download."""

import pm
from pm import install, paths

lockfile, target, store = install._lockfile(), pm.current_target(), paths.store_root()
for name in ("node", "npm"):
    artifacts = list(install._identity(lockfile, name, target)[1])
    env = {"PATH": [str(store / "node/bin")]}
    install._facts().record(name, lockfile.version(name), "node", env, store, target, artifacts, "unchecked")
