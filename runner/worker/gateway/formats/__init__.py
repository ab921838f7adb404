"""The wire formats that the gateway speaks."""

from runner.worker.gateway.formats.base import Format
from runner.worker.gateway.formats.chat import Chat
from runner.worker.gateway.formats.messages import Messages
from runner.worker.gateway.formats.responses import Responses

MESSAGES, CHAT, RESPONSES = Messages(), Chat(), Responses()

ROUTES: dict[str, Format] = {
    "/messages": MESSAGES,
    "/chat/completions": CHAT,
    "/responses": RESPONSES,
}
