"""A stand-in for the Permission Canvas plugin, with the calls that the example makes. It is not that plugin."""

import base64
import io

from PIL import Image
from tools.computer_use.backend import ActionResult

REFUSALS = {"blue": "read_only", "yellow": "approval_required", "black": "hidden"}


class PermissionCanvasBackend:
    def __init__(self, inner, policy, approvals):
        self.inner, self.policy = inner, policy
        self.start, self.stop = inner.start, inner.stop

    def capture(self, **target):
        view = self.inner.capture(**target)
        self.levels = {element.index: self.policy()[element.label] for element in view.elements}
        hidden = [element for element in view.elements if self.levels[element.index] == "black"]
        screen, file = Image.open(io.BytesIO(base64.b64decode(view.png_b64))), io.BytesIO()
        for x, y, width, height in (element.bounds for element in hidden):
            screen.paste("black", (x, y, x + width, y + height))
        screen.save(file, "PNG")
        view.png_b64 = base64.b64encode(file.getvalue()).decode()
        view.elements = [element for element in view.elements if element not in hidden]
        return view

    def set_value(self, value, element):
        return self.refusal("set_value", element) or self.inner.set_value(value, element)

    def click(self, element):
        return self.refusal("click", element) or self.inner.click(element=element)

    def key(self, keys):
        return ActionResult(False, "key", code="clipboard")

    def refusal(self, action, element):
        code = REFUSALS.get(self.levels[element])
        return code and ActionResult(False, action, code=code)
