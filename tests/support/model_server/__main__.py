"""The HTTP side: `python -m tests.support.model_server PORT`."""

import asyncio
import json
import re
import sys
import time

from aiohttp import web

from tests.support.model_server import KEY, anthropic, cache, chat, formats, gemini, makers, responses
from tests.support.model_server.director import BEFORE_FINISH, Director
from tests.support.model_server.rules import Refusal, check_history, parse_object
from tests.support.probes import Probe

director = Director()
log = []
routes = web.RouteTableDef()


@routes.post("/{door}/v1/chat/completions")
async def chat_completions(request):
    return await answer(request, chat)


@routes.post("/{door}/v1/responses")
async def create_response(request):
    return await answer(request, responses)


@routes.post("/{door}/v1/messages")
async def create_message(request):
    return await answer(request, anthropic)


@routes.post("/{door}/v1beta/models/{model}:streamGenerateContent")
async def generate_content(request):
    return await answer(request, gemini)


@routes.get("/{door}/{version:v1|v1beta}/models")
async def list_models(request):
    protocol = anthropic if "anthropic-version" in request.headers else chat
    protocol = gemini if request.match_info["version"] == "v1beta" else protocol
    entry = open_entry(request, protocol, "")
    entry["closed_at"] = time.time()
    try:
        check_key(request)
    except Refusal as refusal:
        return refuse(entry, protocol, refusal)
    return web.json_response(protocol.MODELS)


@routes.get("/requests")
async def list_requests(request):
    return web.json_response([entry for text, entry in log if request.query.get("holding", "") in text])


async def answer(request, protocol):
    raw = await request.read()
    entry = open_entry(request, protocol, raw.decode(errors="replace"))
    try:
        body = entry["body"] = parse_object(raw, "The request body")
        model = entry["model"] = request.match_info.get("model") or body["model"]
        check_key(request)
        if protocol is not gemini and not body.get("stream"):
            raise Refusal("The scripted model only streams.")
        history = protocol.read(body)
        check_history(history, protocol)
        check_model(model, len(raw) // 4, protocol)
        makers.check(model, body, protocol)
        formats.check(model, body, protocol)
        reply = director.direct(history, model, len(raw) // 4)
        reply.body = body
        if "-caching" in model:
            reply.input_tokens, reply.cached, reply.written = cache.count(body, model, protocol)
        entry.update(script=reply.tag, step=reply.number)
        entry["usage"] = {"input_tokens": reply.input_tokens, "cached_tokens": reply.cached}
        return await play(request, protocol, reply)
    except Refusal as refusal:
        return refuse(entry, protocol, refusal)
    except KeyError as missing:
        return refuse(entry, protocol, Refusal(f"Missing required field {missing}."))
    finally:
        entry["closed_at"] = time.time()


async def play(request, protocol, reply):
    step = reply.step
    await asyncio.sleep(step.delay)
    if step.wait:
        await stop_at(step.wait)
    if step.status:
        raise Refusal(step.message.replace("{key}", key_of(request)), step.status, retry_after=step.retry_after)
    stream = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await stream.prepare(request)
    for frame in protocol.frames(reply):
        if isinstance(frame, int):
            if frame == 0:
                await keep_alive(stream, protocol, step.busy)
            for probe in (probe for position, probe in step.holds if position == frame):
                await stop_at(probe)
            if step.rate and 0 < frame < len(step.pieces):
                await asyncio.sleep(1 / step.rate)
        elif frame is not BEFORE_FINISH:
            await stream.write(encode(frame))
        elif step.garbage:
            await stream.write(encode(step.garbage, protocol.GARBAGE_EVENT))
        elif step.stall:
            await asyncio.Event().wait()
        elif step.cut:
            if step.cut == "abrupt":
                request.transport.close()  # Sends what was written, but never the chunk that ends the body.
            break
    return stream


async def keep_alive(stream, protocol, seconds):
    for _ in range(round(seconds * 10)):
        await stream.write(protocol.KEEP_ALIVE)
        await asyncio.sleep(0.1)


async def stop_at(name):
    Probe(name).record()
    await Probe(name).apass_gate()


def encode(frame, event=None):
    if isinstance(frame, dict):
        frame, event = json.dumps(frame), frame.get("type")
    return (f"event: {event}\n" * bool(event) + f"data: {frame}\n\n").encode()


def open_entry(request, protocol, text):
    entry = dict.fromkeys(["model", "body", "error", "script", "step", "usage", "closed_at"])
    entry.update(protocol=protocol.NAME, key=key_of(request), status=200, opened_at=time.time())
    entry["headers"] = list(request.headers.items())
    log.append((text, entry))
    return entry


def key_of(request):
    bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
    return request.headers.get("x-api-key") or request.headers.get("x-goog-api-key") or bearer


def check_key(request):
    if request.match_info["door"] == "locked" and key_of(request) != KEY:
        raise Refusal("The API key is not valid.", 401, code="invalid_api_key")


def check_model(model, tokens, protocol):
    if model.endswith("-down"):
        raise Refusal("This model is down.", 503)
    window = re.search(r"-window-(\d+)", model)
    if window and tokens > int(window[1]):
        raise Refusal(protocol.OVERFLOW.format(tokens=tokens, window=window[1]), code="context_length_exceeded")


def refuse(entry, protocol, refusal):
    entry.update(status=refusal.status, error=str(refusal))
    headers = {} if refusal.retry_after is None else {"Retry-After": str(refusal.retry_after)}
    return web.json_response(protocol.error(refusal), status=refusal.status, headers=headers)


if __name__ == "__main__":
    app = web.Application(client_max_size=2**28)
    app.add_routes(routes)
    web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]), backlog=1024, handler_cancellation=True, print=None)
