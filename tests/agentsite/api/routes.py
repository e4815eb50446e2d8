"""Who may use each route. A new route fails test_every_route.py until it has its line here."""

from collections import namedtuple

# IN: past every check of who is asking. Requests have no body, so that may still be a 400 or a 409.
IN, SIGN_IN = "in", "sign in"
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
Rule = namedtuple("Rule", "nobody outsider reviewer owner staff")

ANYONE = Rule(IN, IN, IN, IN, IN)
USERS = Rule(SIGN_IN, IN, IN, IN, IN)
STAFF = Rule(SIGN_IN, 403, 403, 403, IN)
ADMIN = Rule(SIGN_IN, SIGN_IN, SIGN_IN, SIGN_IN, IN)
READ = Rule(SIGN_IN, 404, IN, IN, IN)
MANAGE = Rule(SIGN_IN, 404, 403, IN, IN)
WRITE = Rule(SIGN_IN, 404, 403, IN, 403)
OWN = Rule(SIGN_IN, 404, 404, IN, 404)
OWN_OR_STAFF = Rule(SIGN_IN, 404, 404, IN, IN)


def each(prefix, tails, **rules):
    return {prefix + tail: rules for tail in tails.split()}


API = {
    **each("", "models/ agents/", GET=USERS, POST=STAFF),
    **each("", "models/{spare_model.name}/ agents/{spare_agent.name}/", GET=USERS, PATCH=STAFF, DELETE=STAFF),
    "tool-servers/": {"GET": STAFF, "POST": STAFF},
    "tool-servers/{tool_server.name}/": {"GET": STAFF, "PATCH": STAFF, "DELETE": STAFF},
    "tool-servers/{tool_server.name}/tools/": {"GET": STAFF},
    "environments/": {"GET": STAFF, "POST": STAFF},
    "environments/{environment.name}/": {"GET": STAFF, "PATCH": STAFF, "DELETE": STAFF},
    **each("", "repositories/ skills/", GET=USERS, POST=STAFF),
    **each("", "repositories/{repository.name}/ skills/{skill.name}/", GET=OWN_OR_STAFF, PATCH=STAFF, DELETE=STAFF),
    "runs/{run.id}/skill/": {"GET": OWN_OR_STAFF, "POST": MANAGE},
    "allowances/owner/": {"GET": OWN_OR_STAFF, "PATCH": STAFF},
    **each("", "tools/ runs/ tool-calls/ usage/", GET=USERS),
    **each("", "sessions/ memories/ schedules/ webhooks/ end-user-allowances/", GET=USERS, POST=USERS),
    **each("", "sessions/import/ end-user-tokens/ end-user-tokens/revoke/", POST=USERS),
    "end-user-allowances/{end_user_allowance.id}/": {"GET": OWN, "PATCH": OWN, "DELETE": OWN},
    **each("sessions/{session.id}/", "waiting/ diff/ archive/", GET=READ),
    "sessions/{session.id}/files/": {"GET": READ, "POST": WRITE},
    "sessions/{session.id}/state/": {"PUT": WRITE},
    "sessions/{session.id}/": {"GET": READ, "PATCH": WRITE, "DELETE": MANAGE},
    **each("sessions/{session.id}/", "messages/ turns/ snapshots/ events/ stream/ export/ unsent/", GET=READ),
    **each("sessions/{session.id}/", "cancel/ fork/ end/ compare/", POST=MANAGE),
    **each("sessions/{session.id}/", "rewind/ compact/ merge/ clone/ push/", POST=WRITE),
    "sessions/{session.id}/runs/": {"GET": READ, "POST": WRITE},
    "sessions/{session.id}/files/notes.txt": {"GET": READ, "PUT": WRITE, "DELETE": WRITE},
    **each("", "snapshots/{snapshot.id}/ runs/{run.id}/ runs/{run.id}/stream/ tool-calls/{call.id}/", GET=READ),
    **each("runs/{run.id}/", "cancel/ withdraw/ dismiss/ retry/ replay/", POST=MANAGE),
    "tool-calls/{call.id}/decide/": {"POST": READ},
    **each("", "memories/{memory.id}/ schedules/{schedule.id}/ webhooks/{webhook.id}/", GET=OWN, PATCH=OWN, DELETE=OWN),
    "schedules/{schedule.id}/run/": {"POST": OWN},
    "webhooks/{webhook.id}/deliveries/": {"GET": OWN},
    **each("webhooks/{webhook.id}/", "rotate/ deliveries/{delivery.id}/retry/", POST=OWN),
}

# What an end user may ask of the API. For all else they get 403.
END_USERS = {
    "GET": "sessions/ runs/ tool-calls/ runs/{run.id}/ runs/{run.id}/stream/ tool-calls/{call.id}/ "
    + " ".join(
        f"sessions/{{session.id}}/{tail}" for tail in ("", "messages/", "events/", "stream/", "runs/", "waiting/")
    ),
    "POST": "sessions/ sessions/{session.id}/cancel/ sessions/{session.id}/runs/ runs/{run.id}/cancel/ "
    "tool-calls/{call.id}/decide/",
    "PUT": "sessions/{session.id}/files/notes.txt sessions/{session.id}/state/",
    "PATCH": "sessions/{session.id}/",
    "DELETE": "sessions/{session.id}/",
}

# These take a user's or an end user's token, and no cookie. Their own tests say what each may do there.
PROTOCOLS = {
    **dict.fromkeys(("/openai/v1/models", "/openai/v1/models/default", "/openai/v1/responses/resp_1"), "GET"),
    **dict.fromkeys(("/openai/v1/responses", "/openai/v1/responses/resp_1/cancel"), "POST"),
    **dict.fromkeys(("/openai/v1/chat/completions", "/agui/default/", "/mcp/"), "POST"),
}

OPEN = {
    "/openai/v1/anything": dict.fromkeys(METHODS, Rule(404, 404, 404, 404, 404)),
    **each("/", "api/schema/ api/docs/", GET=ANYONE),
    "/accounts/link/1/spent/": {"GET": ANYONE, "POST": ANYONE},
    "/favicon.ico": dict.fromkeys(METHODS, ANYONE),
    "/accounts/login/": {"GET": ANYONE, "POST": ANYONE, "PUT": ANYONE},
    "/accounts/logout/": {"POST": ANYONE},
}

PAGES = {
    "/?all=1": {"GET": USERS},
    "/accounts/password/": {"GET": USERS, "POST": USERS, "PUT": USERS},
    **each("/", "models/ overview/ overview/now/ overview/period/ inbox/?all=1 inbox/calls/?all=1", GET=USERS),
    **each("/", "inbox/count/ search/?q=zzprivate settings/", GET=USERS),
    **each("/", "start/ import/ overview/bulk/", POST=USERS),
    **each("/models/", "try/ connect/ {model.pk}/key/ download/ download/progress/ download/cancel/", POST=STAFF),
    "/settings/tool-servers/{tool_server.pk}/oauth/issuer/": {"GET": STAFF},
    "/sessions/{session.id}/": {"GET": READ},
    **each("/sessions/{session.id}/", "earlier/{snapshot.id}/ later/{snapshot.id}/{turn.snapshot_id}/", GET=READ),
    **each("/sessions/{session.id}/", "tree/ compare/ workspace/ workspace/zip/ workspace/diff/", GET=READ),
    "/sessions/{session.id}/workspace/image/?path=notes.txt": {"GET": Rule(SIGN_IN, 404, 415, 415, 415)},
    **each("/sessions/{session.id}/workspace/", "view/?path=notes.txt download/?path=notes.txt", GET=READ),
    **each("/sessions/{session.id}/", "rules/ compact/ rename/ setup/ rewind/ branch/ send/ resend/", POST=WRITE),
    **each("/sessions/{session.id}/", "tree/rewind/ workspace/upload/ workspace/delete/", POST=WRITE),
    **each("/sessions/{session.id}/", "fork/ cancel/ end/ delete/ compare/start/", POST=MANAGE),
    **each("/runs/{run.id}/", "retry/ replay/start/", POST=MANAGE),
    **each("/runs/{queued_run.id}/", "withdraw/ dismiss/", POST=MANAGE),
    **each("/sessions/{session.id}/", "changes/ merge/?snapshot={snapshot.id}", GET=READ),
    "/sessions/{session.id}/changes/files/?from={snapshot.parent_id}&to={snapshot.id}": {"GET": READ},
    "/sessions/{session.id}/changes/patch/?from={snapshot.parent_id}&to={snapshot.id}": {"GET": READ},
    **each("/sessions/{session.id}/", "changes/push/ merge/start/", POST=WRITE),
    "/runs/{run.id}/skill/": {"POST": MANAGE},
    "/runs/{run.id}/skill/draft/": {"GET": READ},
    "/calls/{call.id}/decide/": {"POST": READ},
    "/search/{session.id}/?q=zzprivate": {"GET": READ},
    "/replays/{replay.id}/cancel/": {"POST": MANAGE},
    **each("/", "runs/{run.id}/replay/ replays/{replay.id}/ comparisons/{comparison.id}/", GET=READ),
    "/comparisons/{comparison.id}/winner/{queued_run.id}/": {"POST": MANAGE},
    **each("/turns/", "{turn.id}/ {turn.id}/timeline/ {turn.id}/request.json", GET=READ),
}

# The sections of the settings share their routes. For each: who may list it, who may touch a row, and a row.
SETTINGS = {
    "agents": (STAFF, STAFF, "{spare_agent.pk}"),
    "models": (STAFF, STAFF, "{spare_model.pk}"),
    "tool-servers": (STAFF, STAFF, "{tool_server.pk}"),
    "skills": (STAFF, STAFF, "{skill.pk}"),
    "environments": (STAFF, STAFF, "{environment.pk}"),
    "repositories": (STAFF, STAFF, "{repository.pk}"),
    "users": (STAFF, STAFF, "{invited.pk}"),
    "tokens": (USERS, OWN, "{token.pk}"),
    "memories": (USERS, OWN, "{memory.pk}"),
    "schedules": (USERS, OWN, "{schedule.pk}"),
    "webhooks": (USERS, OWN, "{webhook.pk}"),
}

SOCKETS = {
    "/ws/v1/sessions/{session}/": READ,
    "/ws/pages/sessions/": USERS,
    "/ws/pages/sessions/{session}/?tip={head}&floor=0": READ,
    "/ws/pages/comparisons/{comparison}/": READ,
    "/ws/pages/replays/{replay}/": READ,
}
