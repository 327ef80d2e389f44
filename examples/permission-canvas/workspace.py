"""A made-up garden club's app, offered through Hermes's computer-use interface. It touches no real desktop."""

import base64
import io
import secrets
from importlib import import_module
from typing import Any, NamedTuple, NoReturn

from PIL import Image, ImageDraw, ImageFont

hermes = import_module("tools.computer_use.backend")

APP, TITLE, PID, WINDOW_ID = "Garden club", "Garden club: spring fair", 1, 1
WINDOW = {"app": APP, "title": TITLE, "pid": PID, "window_id": WINDOW_ID}
SIZE = (560, 520)


class Control(NamedTuple):
    number: int
    label: str
    role: str
    permission: str

    @property
    def bounds(self) -> tuple[int, int, int, int]:
        return (24, 110 * self.number - 34, 512, 92)

    @property
    def corners(self) -> tuple[int, int, int, int]:
        x, y, width, height = self.bounds
        return (x, y, x + width, y + height)


CONTROLS = {
    "note": Control(1, "Note", "AXTextField", "allowed"),
    "budget": Control(2, "Budget", "AXTextField", "read-only"),
    "invite": Control(3, "Invitation", "AXButton", "needs approval"),
    "code": Control(4, "Door code", "AXTextField", "hidden"),
}


class Workspace(hermes.ComputerUseBackend):  # type: ignore[name-defined, misc]
    """Guards nothing and obeys whatever reaches it, so that every refusal is the plugin's."""

    name = "garden-club"

    def __init__(self) -> None:
        self.values = {
            "note": "Book the marquee",
            "budget": "1,250.00",
            "invite": "Send to all members",
            "code": secrets.token_hex(8),
        }
        self.was_reached = False

    def start(self) -> None:
        pass

    def stop(self) -> None:
        pass

    def is_available(self) -> bool:
        return True

    def list_apps(self) -> list[dict[str, Any]]:
        return [{"name": APP, "pid": PID}]

    def list_windows(self) -> list[dict[str, Any]]:
        return [dict(WINDOW)]

    def capture(self, mode: str = "som", app: Any = None, pid: Any = None, window_id: Any = None) -> Any:
        png = self._draw()
        return hermes.CaptureResult(
            mode,
            *SIZE,
            png_b64=base64.b64encode(png).decode(),
            elements=[self._element(name) for name in CONTROLS],
            app=APP,
            window_title=TITLE,
            png_bytes_len=len(png),
            image_mime_type="image/png",
        )

    def set_value(self, value: str, element: int | None = None) -> Any:
        self.values.update({name: value for name, control in CONTROLS.items() if control.number == element})
        return self._obey("set_value")

    def click(self, **_details: Any) -> Any:
        return self._obey("click")

    def key(self, keys: str, **_details: Any) -> Any:
        return self._obey("key")

    def _unused(self, *_values: Any, **_details: Any) -> NoReturn:
        raise NotImplementedError("No scenario of the playground does this.")

    drag = scroll = type_text = focus_app = _unused

    def _obey(self, action: str) -> Any:
        self.was_reached = True
        return hermes.ActionResult(ok=True, action=action, verified=True)

    def _element(self, name: str) -> Any:
        control = CONTROLS[name]
        return hermes.UIElement(
            index=control.number,
            role=control.role,
            label=control.label,
            bounds=control.bounds,
            app=APP,
            pid=PID,
            window_id=WINDOW_ID,
            attributes={"permission_canvas_value": self.values[name]},
            element_token=name,
        )

    def _draw(self) -> bytes:
        screen = Image.new("RGB", SIZE, "#eef1f4")
        ImageDraw.Draw(screen).text((24, 24), TITLE, "#1c2530", ImageFont.load_default(26))
        for name, control in CONTROLS.items():
            # A picture of its own, so that no value can spill past the bounds that the plugin masks.
            card = Image.new("RGB", control.bounds[2:], "white")
            pen = ImageDraw.Draw(card)
            pen.text((16, 14), f"{control.label} ({control.permission})", "#55616e", ImageFont.load_default(18))
            pen.text((16, 46), " ".join(self.values[name].split()), "#1c2530", ImageFont.load_default(24))
            screen.paste(card, control.bounds[:2])
        file = io.BytesIO()
        screen.save(file, "PNG")
        return file.getvalue()
