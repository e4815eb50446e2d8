"""Bedrock's ConverseStream in front of Claude: Signature Version 4, its own rules, and its binary event stream."""

import hashlib
import hmac
import json
import re
import struct
import zlib
from urllib.parse import quote

from aiohttp import web

from tests.runs_app.providers.clouds.gateway import Gateway, require

KEY = "ABSKfake0123456789abcdef"
ACCESS_ID, SECRET = "AKIAFAKEFAKEFAKEFAKE", "fake/secret+0123456789"
MODEL = "us.anthropic.claude-sonnet-4-5-20250929-v1:0"
EXCEPTIONS = {
    400: "ValidationException",
    403: "AccessDeniedException",
    429: "ThrottlingException",
    503: "ServiceUnavailableException",
}
SIGNED = re.compile(r"AWS4-HMAC-SHA256 Credential=(\w+)/(\S+), SignedHeaders=(\S+), Signature=(\w+)")


class Bedrock(Gateway):
    def routes(self):
        return [
            web.post("/model/{model}/converse-stream", self.converse),
            web.get("/foundation-models", self.list_models),
            web.get("/inference-profiles", self.list_profiles),
        ]

    async def converse(self, request):
        await admit(request)
        require(request.match_info["model"] == MODEL, 400, "The provided model identifier is invalid.")
        async with self.ask_model("/v1/messages", as_messages(await request.json())) as reply:
            if not reply.ok:
                return self.error(reply.status, (await reply.json())["error"]["message"])
            stream = web.StreamResponse(headers={"Content-Type": "application/vnd.amazon.eventstream"})
            await stream.prepare(request)
            async for line in reply.content:
                if line.startswith(b"data: "):
                    for name, payload in as_events(json.loads(line[6:])):
                        await stream.write(encode(name, payload))
            return stream

    async def list_models(self, request):
        await admit(request)
        return web.json_response({"modelSummaries": [{"modelId": "amazon.nova-lite-v1:0"}]})

    async def list_profiles(self, request):
        await admit(request)
        return web.json_response({"inferenceProfileSummaries": [{"inferenceProfileId": MODEL}]})

    def error(self, status, message):
        invalid = "security token" in message
        headers = {"x-amzn-ErrorType": "UnrecognizedClientException" if invalid else EXCEPTIONS[status]}
        return web.json_response({"message": message}, status=status, headers=headers)


async def admit(request):
    given = request.headers.get("Authorization", "")
    if not (signed := SIGNED.fullmatch(given)):
        require(given == f"Bearer {KEY}", 403, "Authentication failed: Please make sure your API Key is valid.")
        return
    access_id, scope, names, signature = signed.groups()
    require(access_id == ACCESS_ID, 403, "The security token included in the request is invalid.")
    require(scope.endswith("/bedrock/aws4_request"), 403, "Credential should be scoped to correct service: 'bedrock'.")
    path, _, query = request.raw_path.partition("?")
    headers = "".join(f"{name}:{request.headers[name]}\n" for name in names.split(";"))
    parts = [request.method, quote(path), "&".join(sorted(query.split("&"))), headers, names]
    canonical = "\n".join([*parts, hashlib.sha256(await request.read()).hexdigest()])
    text = ["AWS4-HMAC-SHA256", request.headers["X-Amz-Date"], scope, hashlib.sha256(canonical.encode()).hexdigest()]
    key = f"AWS4{SECRET}".encode()
    for step in [*scope.split("/"), "\n".join(text)]:
        key = hmac.digest(key, step.encode(), "sha256")
    require(key.hex() == signature, 403, "The request signature we calculated does not match the one you provided.")


def as_messages(body):
    messages, tools = body["messages"], body.get("toolConfig", {}).get("tools", [])
    roles = [message["role"] for message in messages]
    require(roles == (["user", "assistant"] * len(roles))[: len(roles)], 400, "A conversation must alternate roles.")
    uses_tools = any({"toolUse", "toolResult"} & block.keys() for message in messages for block in message["content"])
    require(tools or not uses_tools, 400, "The toolConfig field must be defined when using toolUse and toolResult.")
    require(json.dumps(body).count('"cachePoint"') <= 4, 400, "A maximum of 4 blocks with cache_control may be given.")
    turns = [{"role": message["role"], "content": as_blocks(message["content"])} for message in messages]
    request = {"model": "claude-scripted", "stream": True, "messages": turns}
    request["max_tokens"] = body.get("inferenceConfig", {}).get("maxTokens", 4096)
    optional = {"system": as_blocks(body.get("system", [])), "tools": as_blocks(tools)}
    return request | {name: value for name, value in optional.items() if value}


def as_blocks(content):
    blocks = []
    for block in content:
        if "cachePoint" in block:
            require(blocks, 400, "There is nothing available to cache.")
            blocks[-1]["cache_control"] = {"type": "ephemeral"}
        else:
            blocks.append(as_block(block))
    return blocks


def as_block(block):
    match block:
        case {"text": text}:
            require(text.strip(), 400, "The text field in the ContentBlock object is blank.")
            return {"type": "text", "text": text}
        case {"json": value}:
            return {"type": "text", "text": json.dumps(value)}
        case {"image": {"format": kind, "source": {"bytes": data}}}:
            return {"type": "image", "source": {"type": "base64", "media_type": f"image/{kind}", "data": data}}
        case {"document": {"format": "pdf", "name": name, "source": {"bytes": data}}}:
            require(re.fullmatch(r"[A-Za-z0-9 ()\[\]-]+", name), 400, "The document file name has other characters.")
            return {"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": data}}
        case {"reasoningContent": {"reasoningText": {"text": text, "signature": signature}}}:
            return {"type": "thinking", "thinking": text, "signature": signature}
        case {"toolUse": {"toolUseId": call_id, "name": name, "input": arguments}}:
            require(len(call_id) <= 64 and len(name) <= 64, 400, "Member must have length less than or equal to 64")
            return {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
        case {"toolResult": {"toolUseId": call_id, "content": content}}:
            failed = block["toolResult"].get("status") == "error"
            return {"type": "tool_result", "tool_use_id": call_id, "content": as_blocks(content), "is_error": failed}
        case {"toolSpec": {"name": name, "inputSchema": {"json": schema}}}:
            return {"name": name, "description": block["toolSpec"].get("description", ""), "input_schema": schema}
    return require(False, 400, f"Unknown content block: {sorted(block)}")


def as_events(frame):
    at = {"contentBlockIndex": frame.get("index")}
    match frame:
        case {"type": "message_start"}:
            yield "messageStart", {"role": "assistant"}
        case {"content_block": {"type": "tool_use", "id": call_id, "name": name}}:
            yield "contentBlockStart", at | {"start": {"toolUse": {"toolUseId": call_id, "name": name}}}
        case {"delta": {"text": text}}:
            yield "contentBlockDelta", at | {"delta": {"text": text}}
        case {"delta": {"partial_json": text}}:
            yield "contentBlockDelta", at | {"delta": {"toolUse": {"input": text}}}
        case {"delta": {"thinking": text}}:
            yield "contentBlockDelta", at | {"delta": {"reasoningContent": {"text": text}}}
        case {"delta": {"signature": signature}}:
            yield "contentBlockDelta", at | {"delta": {"reasoningContent": {"signature": signature}}}
        case {"type": "content_block_stop"}:
            yield "contentBlockStop", at
        case {"delta": {"stop_reason": reason}, "usage": usage}:
            yield "messageStop", {"stopReason": reason}
            counts = {
                "inputTokens": usage["input_tokens"],  # Without those of the cache.
                "outputTokens": usage["output_tokens"],
                "cacheReadInputTokens": usage.get("cache_read_input_tokens", 0),
                "cacheWriteInputTokens": usage.get("cache_creation_input_tokens", 0),
            }
            yield "metadata", {"usage": counts | {"totalTokens": sum(counts.values())}, "metrics": {"latencyMs": 1}}


def encode(name, payload):
    """One message of an event stream: both lengths, a checksum, headers, the payload and another checksum."""
    fields = {":event-type": name, ":content-type": "application/json", ":message-type": "event"}
    headers = b"".join(
        struct.pack(f">B{len(key)}sBH{len(value)}s", len(key), key.encode(), 7, len(value), value.encode())
        for key, value in fields.items()
    )
    data = json.dumps(payload).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(data), len(headers))
    message = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + data
    return message + struct.pack(">I", zlib.crc32(message))
