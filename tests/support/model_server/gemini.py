"""Google's Gemini API."""

import base64

from tests.support.model_server import LISTED_MODELS
from tests.support.model_server.director import BEFORE_FINISH, halves
from tests.support.model_server.rules import Call, History, Message, Refusal, parse_object, require, sign, texts_of
from tests.support.probes import unique

NAME = "gemini"
TOOL_NAME = r"[a-zA-Z_][a-zA-Z0-9_.:-]{0,63}"
CALL_ID = r".+"
GARBAGE_EVENT = None
KEEP_ALIVE = b"\r\n"
OVERFLOW = "The input token count ({tokens}) exceeds the maximum number of tokens allowed ({window})."
FINISH = {"stop": "STOP", "calls": "STOP", "length": "MAX_TOKENS", "filter": "SAFETY"}
ERRORS = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}
MODELS = {
    "models": [
        {"name": f"models/{name}", "displayName": name, "supportedGenerationMethods": ["generateContent"]}
        for name in LISTED_MODELS
    ]
}
# Google documents the second for calls that another model made.
SIGNATURES = {sign(NAME), base64.urlsafe_b64encode(b"skip_thought_signature_validator").decode()}


def read(body):
    system = Message("system", texts_of(body.get("systemInstruction", {}).get("parts")))
    tools = [function["name"] for tool in body.get("tools", []) for function in tool.get("functionDeclarations", [])]
    return History([system, *map(read_content, body["contents"])], tools)


def read_content(content):
    message = Message("assistant" if content["role"] == "model" else "user")
    require(content.get("parts"), "contents.parts must not be empty.")
    for part in content["parts"]:
        signature = part.get("thoughtSignature")
        require(signature is None or signature in SIGNATURES, "Corrupted thought signature.")
        if call := part.get("functionCall"):
            require(signature or message.calls, "Function call is missing a thought_signature.")
            message.calls.append(Call(call["id"], call["name"], call.get("args", {})))
        elif result := part.get("functionResponse"):
            require(isinstance(result["response"], dict), "A function response must be an object.")
            message.results.append(result["id"])
        elif "text" in part and not part.get("thought"):
            require(part["text"] or signature, "A text part must not be empty.")
            message.texts.append(part["text"])
    return message


def frames(reply):
    step, finish = reply.step, reply.finish(FINISH)
    head = {"responseId": unique(), "modelVersion": reply.model}
    unspent = {"thoughtSignature": sign(NAME)} if step.think or reply.calls else {}

    def chunk(*parts, **candidate):
        return head | {"candidates": [{"index": 0, "content": {"role": "model", "parts": parts}, **candidate}]}

    def signed(part):
        return part | dict([unspent.popitem()]) if unspent else part

    if step.think:
        yield from (chunk({"text": half, "thought": True}) for half in halves(step.think))
    yield 0
    for sent, piece in enumerate(step.pieces, 1):
        yield from (chunk({"text": piece} if reply.calls else signed({"text": piece})), sent)
    for call in reply.calls:
        try:
            arguments = parse_object(call.arguments, "Arguments")
        except Refusal:  # Gemini sends arguments parsed, so it has no way to pass broken ones on.
            finish = finish if step.finish else "MALFORMED_FUNCTION_CALL"
        else:
            yield chunk(signed({"functionCall": {"id": call.id, "name": call.name, "args": arguments}}))
    yield BEFORE_FINISH
    usage = {
        "promptTokenCount": reply.input_tokens,
        "cachedContentTokenCount": reply.cached,
        "candidatesTokenCount": reply.output_tokens,
        "totalTokenCount": reply.input_tokens + reply.output_tokens,
    }
    yield chunk({"text": ""}, finishReason=finish) | {"usageMetadata": usage}


def error(refusal):
    status = ERRORS.get(refusal.status, "INTERNAL")
    return {"error": {"code": refusal.status, "message": str(refusal), "status": status}}
