"""A model that follows a script, served on loopback in each host's own protocol."""

import json
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]

TOKENS_IN = 100
TOKENS_OUT = 10


@dataclass(frozen=True)
class Use:
    """A tool call. Arguments that are a string go to a free-form tool."""

    tool: str
    arguments: Json | str
    namespace: str | None = None


Step = Use | str


def anthropic(step: Step, ident: str, request: Json) -> list[Json]:
    block: Json
    if isinstance(step, Use):
        block = {"type": "tool_use", "id": f"toolu_{ident}", "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    opening = {"id": f"msg_{ident}", "type": "message", "role": "assistant", "content": []}
    usage = {"input_tokens": TOKENS_IN, "output_tokens": 0}
    ending = {"stop_reason": "tool_use" if isinstance(step, Use) else "end_turn"}
    return [
        {"type": "message_start", "message": opening | {"model": request["model"], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": {"output_tokens": TOKENS_OUT}},
        {"type": "message_stop"},
    ]


def responses(step: Step, ident: str, _: Json) -> list[Json]:
    item: Json
    if isinstance(step, str):
        words = [{"type": "output_text", "text": step}]
        item = {"type": "message", "id": f"msg_{ident}", "role": "assistant", "content": words}
    else:
        item = {"call_id": f"call_{ident}", "name": step.tool}
        if step.namespace:
            item["namespace"] = step.namespace
        if isinstance(step.arguments, str):
            item |= {"type": "custom_tool_call", "input": step.arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(step.arguments)}
    usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT}
    usage["total_tokens"] = sum(usage.values())
    return [
        {"type": "response.created", "response": {"id": ident}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": ident, "usage": usage}},
    ]


def gemini(step: Step, _: str, __: Json) -> list[Json]:
    part: Json
    if isinstance(step, Use):
        part = {"functionCall": {"name": step.tool, "args": step.arguments}}
    else:
        part = {"text": step}
    usage = {"promptTokenCount": TOKENS_IN, "candidatesTokenCount": TOKENS_OUT}
    usage["totalTokenCount"] = sum(usage.values())
    candidate = {"index": 0, "finishReason": "STOP", "content": {"role": "model", "parts": [part]}}
    return [{"candidates": [candidate], "usageMetadata": usage}]


def chat(step: Step, ident: str, request: Json) -> list[Json]:
    delta: Json = {"role": "assistant"}
    if isinstance(step, Use):
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        delta["tool_calls"] = [{"index": 0, "id": ident, "type": "function", "function": function}]
    else:
        delta["content"] = step
    ending = "tool_calls" if isinstance(step, Use) else "stop"
    chunk = {"id": ident, "object": "chat.completion.chunk", "model": request["model"]}
    usage = {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT}
    return [
        chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": ending}], "usage": usage},
    ]


PROTOCOLS: dict[str, Callable[[Step, str, Json], list[Json]]] = {
    "/v1/messages": anthropic,
    "/v1/responses": responses,
    ":streamGenerateContent": gemini,
    "/chat/completions": chat,
}


class Model(ThreadingHTTPServer):
    """Each request that offers tools takes the script's next step. Others ask for titles."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.script: deque[Step] = deque()
        self.heard: list[str] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_step(self, request: Json) -> Step:
        if not request.get("tools"):
            return "A title"
        self.heard.append(json.dumps(request, ensure_ascii=False))
        return self.script.popleft() if self.script else "The script has run out."


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        path = self.path.partition("?")[0]
        protocol = next((write for end, write in PROTOCOLS.items() if path.endswith(end)), None)
        if protocol is None:
            self.send_error(404)
            return
        step = self.server.next_step(request)
        stream = ""
        for event in protocol(step, str(len(self.server.heard)), request):
            stream += f"event: {event['type']}\n" if "type" in event else ""
            stream += f"data: {json.dumps(event)}\n\n"
        body = (stream + ("data: [DONE]\n\n" if protocol is chat else "")).encode()
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass
