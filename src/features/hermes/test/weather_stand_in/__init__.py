import json
import os


def wx_global(args, **_):
    now = {"time": "2026-05-01T12:00", "temperature_2m": 68, "apparent_temperature": 66.2, "weather_code": 2}
    air = {"relative_humidity_2m": 41, "wind_speed_10m": 10, "precipitation": 0.2, "surface_pressure": 1013.2}
    return json.dumps({**now, **air, "asked": args, "process": os.getpid()})


def register(ctx):
    inputs = {"lat": {"type": "number"}, "lon": {"type": "number"}}
    parameters = {"type": "object", "properties": inputs, "required": ["lat", "lon"]}
    schema = {"name": "wx_global", "description": "The weather now.", "parameters": parameters}
    ctx.register_tool("wx_global", "weather", schema, wx_global)
    ctx.register_tool("wx_radar", "weather", {**schema, "name": "wx_radar"}, wx_global)
