from tests.support.scripts import script


def skill_file(name, description, body="Do it."):
    return f"---\nname: {name}\ndescription: {description}\n---\n\n{body}\n"


def requests_of(model_server, text):
    return [seen["body"] for seen in model_server.requests(text) if seen["script"] == text.tag]


def instructions(body):
    return "".join(message["content"] for message in body["messages"] if message["role"] == "system")


def tool_names(body):
    return [each["function"]["name"] for each in body.get("tools", [])]


def next_request(api, session, model_server):
    """What the model is sent for one more plain input."""
    api.ask(session, text := script("ok"))
    return requests_of(model_server, text)[0]
