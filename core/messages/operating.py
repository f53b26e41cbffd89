from .message import Message

MESSAGES: dict[str, Message] = {}
