"""Has the service mask the texts that are no tool's result: on their way to a model, and into Hermes's own files."""

from ..plugin import Plugin
from . import database, model, stored


def register(plugin: Plugin) -> None:
    model.register(plugin)
    database.register(plugin)
    stored.register(plugin)
