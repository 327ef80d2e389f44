"""A messaging platform for Hermes's real gateway: lines of JSON on a loopback socket."""

import asyncio
import json
import os
import uuid

from gateway.config import Platform
from gateway.platforms.base import BasePlatformAdapter, MessageEvent, SendResult


class Adapter(BasePlatformAdapter):
    async def connect(self, **_):
        reader, self.writer = await asyncio.open_connection("127.0.0.1", int(os.environ["LOOPCHAT_PORT"]))
        self.reading = asyncio.create_task(self.read(reader))
        self._mark_connected()
        return True

    async def read(self, reader):
        async for line in reader:
            fields = json.loads(line)
            source = self.build_source(chat_id=fields.pop("chat"), user_id="owner")
            await self.handle_message(MessageEvent(source=source, message_id=uuid.uuid4().hex, **fields))

    async def disconnect(self):
        self.writer.close()

    async def get_chat_info(self, chat_id):
        return {"name": chat_id, "type": "dm"}

    async def send(self, chat_id, content, reply_to=None, metadata=None):
        self.writer.write(json.dumps({"chat": chat_id, "text": content}).encode() + b"\n")
        return SendResult(success=True, message_id=uuid.uuid4().hex)


def register(ctx):
    ctx.register_platform(
        "loopchat",
        "Loopback chat",
        lambda config: Adapter(config, Platform("loopchat")),
        lambda: True,
        allowed_users_env="LOOPCHAT_USERS",
    )
