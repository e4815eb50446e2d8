"""Who may use each route. A new route fails test_every_route.py until it has its line here."""

from tests.agentsite.api.rights import (
    ANYONE,
    CHANGE_PROJECT,
    CONFIGURE,
    DECIDE,
    DELETE_EVALUATION,
    EDIT_AGENT,
    EDIT_SUITE,
    EDITORS,
    EVALUATE,
    FORK,
    FORK_READERS,
    MANAGE,
    NO_ONE,
    OPERATE,
    OWN,
    OWN_OR_STAFF,
    READ,
    READ_AGENT,
    READ_PROJECT,
    READ_SUITE,
    READERS,
    STAFF,
    USE_AGENT,
    USE_REPOSITORY,
    USERS,
    WRITE,
    Rule,
)

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


READ_COMPARISON = Rule(FORK_READERS)
REDELIVER = Rule("reading_owner")


def each(prefix, tails, **rules):
    return {prefix + tail: rules for tail in tails.split()}


API = {
    "models/": {"GET": USERS, "POST": STAFF},
    "models/{spare_model.name}/": {"GET": USERS, "PATCH": STAFF, "DELETE": STAFF},
    "agents/": {"GET": USERS, "POST": EDITORS},
    "agents/{spare_agent.name}/": {"GET": READ_AGENT, "PATCH": EDIT_AGENT, "DELETE": EDIT_AGENT},
    "agents/{agent.name}/versions/": {"GET": READ_AGENT, "POST": EDIT_AGENT},
    **each("agents/{agent.name}/", "versions/2/ diff/?from=1&to=2", GET=READ_AGENT),
    "agents/{agent.name}/publish/": {"POST": EDIT_AGENT},
    "tool-servers/": {"GET": STAFF, "POST": STAFF},
    "tool-servers/{tool_server.name}/": {"GET": STAFF, "PATCH": STAFF, "DELETE": STAFF},
    "tool-servers/{tool_server.name}/tools/": {"GET": STAFF},
    "environments/": {"GET": STAFF, "POST": STAFF},
    "environments/{environment.name}/": {"GET": STAFF, "PATCH": STAFF, "DELETE": STAFF},
    **each("", "repositories/ skills/", GET=USERS, POST=STAFF),
    "repositories/{repository.name}/": {"GET": USE_REPOSITORY, "PATCH": STAFF, "DELETE": STAFF},
    "skills/{skill.name}/": {"GET": OWN_OR_STAFF, "PATCH": STAFF, "DELETE": STAFF},
    "runs/{run.id}/skill/": {"GET": Rule("reading_owner staff"), "POST": MANAGE},
    "allowances/owner/": {"GET": OWN_OR_STAFF, "PATCH": STAFF},
    **each("", "tools/ runs/ tool-calls/ usage/", GET=USERS),
    **each("", "sessions/ memories/ schedules/ webhooks/ end-user-allowances/", GET=USERS, POST=USERS),
    **each("", "sessions/import/ end-user-tokens/ end-user-tokens/revoke/", POST=USERS),
    "end-user-allowances/{end_user_allowance.id}/": {"GET": OWN, "PATCH": OWN, "DELETE": OWN},
    **each("sessions/{session.id}/", "waiting/ diff/ archive/", GET=READ),
    "sessions/{session.id}/files/": {"GET": READ, "POST": WRITE},
    "sessions/{session.id}/state/": {"PUT": WRITE},
    "sessions/{session.id}/": {"GET": READ, "PATCH": CONFIGURE, "DELETE": MANAGE},
    **each("sessions/{session.id}/", "messages/ turns/ snapshots/ events/ stream/ export/ unsent/", GET=READ),
    "sessions/{session.id}/cancel/": {"POST": OPERATE},
    "sessions/{session.id}/end/": {"POST": MANAGE},
    **each("", "sessions/{session.id}/fork/ sessions/{session.id}/compare/ runs/{run.id}/replay/", POST=FORK),
    **each("sessions/{session.id}/", "rewind/ compact/ merge/ clone/ push/", POST=WRITE),
    "sessions/{session.id}/runs/": {"GET": READ, "POST": WRITE},
    "sessions/{session.id}/files/notes.txt": {"GET": READ, "PUT": WRITE, "DELETE": WRITE},
    **each("", "snapshots/{snapshot.id}/ runs/{run.id}/ runs/{run.id}/stream/ tool-calls/{call.id}/", GET=READ),
    **each("runs/{run.id}/", "cancel/ withdraw/ dismiss/ retry/", POST=OPERATE),
    "tool-calls/{call.id}/decide/": {"POST": DECIDE},
    **each("", "memories/{memory.id}/ schedules/{schedule.id}/ webhooks/{webhook.id}/", GET=OWN, PATCH=OWN, DELETE=OWN),
    "schedules/{schedule.id}/run/": {"POST": OWN},
    "webhooks/{webhook.id}/deliveries/": {"GET": OWN},
    "webhooks/{webhook.id}/rotate/": {"POST": OWN},
    "webhooks/{webhook.id}/deliveries/{delivery.id}/retry/": {"POST": REDELIVER},
    "runs/{run.id}/feedback/": {"GET": READ, "POST": READ, "DELETE": READ},
    **each("", "suites/ definitions/ tokens/", GET=USERS, POST=USERS),
    **each("", "suites/{suite.name}/ cases/{case.id}/", GET=READ_SUITE, PATCH=EDIT_SUITE, DELETE=EDIT_SUITE),
    "suites/{suite.name}/cases/": {"GET": READ_SUITE, "POST": EDIT_SUITE},
    **each("suites/{suite.name}/", "runs/ import/", POST=EDIT_SUITE),
    "suites/{suite.name}/evaluations/": {"GET": READ_SUITE, "POST": EVALUATE},
    "evaluations/{evaluation.id}/": {"GET": READ_SUITE, "DELETE": DELETE_EVALUATION},
    **each("", "evaluations/{evaluation.id}/results/ bisections/{bisection.id}/", GET=READ_SUITE),
    **each("evaluations/{evaluation.id}/", "cancel/ bisect/", POST=EVALUATE),
    "bisections/{bisection.id}/cancel/": {"POST": EVALUATE},
    "projects/": {"GET": USERS, "POST": STAFF},
    "projects/{project.name}/": {"GET": READ_PROJECT, "PATCH": CHANGE_PROJECT, "DELETE": CHANGE_PROJECT},
    "projects/{project.name}/members/": {"GET": READ_PROJECT},
    "projects/{project.name}/retention/?days=1": {"GET": CHANGE_PROJECT},
    "projects/{project.name}/members/colleague/": {"PUT": CHANGE_PROJECT, "DELETE": CHANGE_PROJECT},
    "sessions/{session.id}/shares/": {"GET": READ},
    "sessions/{session.id}/shares/colleague/": {"PUT": MANAGE, "DELETE": MANAGE},
    **each("", "audit/ audit/export/?target=owner", GET=STAFF),
    "users/": {"GET": STAFF, "POST": STAFF},
    "users/invited/": {"GET": STAFF, "PATCH": STAFF},
    "users/invited/invite/": {"POST": STAFF},
    "me/": {"GET": USERS},
    "tokens/{token_id}/": {"DELETE": OWN},
}

# What an end user may ask of the API. For all else they get 403.
END_USERS = {
    "GET": "sessions/ runs/ tool-calls/ runs/{run.id}/ runs/{run.id}/stream/ tool-calls/{call.id}/ "
    "runs/{run.id}/feedback/ "
    + " ".join(
        f"sessions/{{session.id}}/{tail}" for tail in ("", "messages/", "events/", "stream/", "runs/", "waiting/")
    ),
    "POST": "sessions/ sessions/{session.id}/cancel/ sessions/{session.id}/runs/ runs/{run.id}/cancel/ "
    "tool-calls/{call.id}/decide/ runs/{run.id}/feedback/",
    "PUT": "sessions/{session.id}/files/notes.txt sessions/{session.id}/state/",
    "PATCH": "sessions/{session.id}/",
    "DELETE": "sessions/{session.id}/ runs/{run.id}/feedback/",
}

# These take a user's or an end user's token, and no cookie. Their own tests say what each may do there.
PROTOCOLS = {
    **dict.fromkeys(("/openai/v1/models", "/openai/v1/models/default", "/openai/v1/responses/resp_1"), "GET"),
    **dict.fromkeys(("/openai/v1/responses", "/openai/v1/responses/resp_1/cancel"), "POST"),
    **dict.fromkeys(("/openai/v1/chat/completions", "/agui/default/", "/mcp/"), "POST"),
}

OPEN = {
    "/openai/v1/anything": dict.fromkeys(METHODS, NO_ONE),
    **each("/", "api/schema/ api/docs/", GET=ANYONE),
    "/accounts/link/1/spent/": {"GET": ANYONE, "POST": ANYONE},
    "/favicon.ico": dict.fromkeys(METHODS, ANYONE),
    "/accounts/login/": {"GET": ANYONE, "POST": ANYONE, "PUT": ANYONE},
    "/accounts/logout/": {"POST": ANYONE},
    # These worlds have no issuer. auth/test_sso.py has one.
    **each("/accounts/sso", "/ /callback/", GET=NO_ONE),
    "/accounts/sso/connect/": {"POST": Rule("")},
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
    "/sessions/{session.id}/workspace/image/?path=notes.txt": {"GET": Rule(READERS, admitted=415)},
    **each("/sessions/{session.id}/workspace/", "view/?path=notes.txt download/?path=notes.txt", GET=READ),
    **each("/sessions/{session.id}/", "compact/ rewind/ branch/ send/ resend/", POST=WRITE),
    **each("/sessions/{session.id}/", "rules/ rename/ setup/ unpin/1/", POST=CONFIGURE),
    **each("/sessions/{session.id}/", "tree/rewind/ workspace/upload/ workspace/delete/", POST=WRITE),
    **each("/sessions/{session.id}/", "end/ delete/ share/ unshare/", POST=MANAGE),
    **each("/sessions/{session.id}/", "shares/ deletion/", GET=MANAGE),
    **each("/sessions/{session.id}/", "fork/ compare/start/", POST=FORK),
    "/runs/{run.id}/replay/start/": {"POST": FORK},
    "/runs/{run.id}/skill/": {"POST": MANAGE},
    **each("/", "sessions/{session.id}/cancel/ runs/{run.id}/retry/", POST=OPERATE),
    **each("/runs/{replay.id}/", "withdraw/ dismiss/", POST=OPERATE),
    **each("/sessions/{session.id}/", "changes/ merge/?snapshot={snapshot.id}", GET=READ),
    "/sessions/{session.id}/changes/files/?from={snapshot.parent_id}&to={snapshot.id}": {"GET": READ},
    "/sessions/{session.id}/changes/patch/?from={snapshot.parent_id}&to={snapshot.id}": {"GET": READ},
    **each("/sessions/{session.id}/", "changes/push/ merge/start/", POST=WRITE),
    "/runs/{run.id}/skill/draft/": {"GET": READ},
    "/calls/{call.id}/decide/": {"POST": DECIDE},
    "/search/{session.id}/?q=zzprivate": {"GET": READ},
    "/replays/{replay.id}/cancel/": {"POST": OPERATE},
    **each("/", "runs/{run.id}/replay/ replays/{replay.id}/", GET=READ),
    "/comparisons/{comparison.id}/": {"GET": READ_COMPARISON},
    "/comparisons/{comparison.id}/winner/{queued_run.id}/": {"POST": Rule("owner operator staff", FORK_READERS)},
    **each("/turns/", "{turn.id}/ {turn.id}/timeline/ {turn.id}/request.json", GET=READ),
    "/accounts/profile/": {"GET": USERS, "POST": USERS},
    **each("/", "audit/ audit/export/?target=owner", GET=STAFF),
    "/projects/switch/": {"POST": Rule(READ_PROJECT.may, "user")},
    **each("/agents/{agent.name}/versions", "/ /2/", GET=READ_AGENT),
    "/agents/{agent.name}/versions/2/publish/": {"POST": EDIT_AGENT},
    "/agents/{agent.name}/versions/2/try/": {"POST": USE_AGENT},
    **each("/", "feedback/?all=1 suites/ evaluate/?suite={suite.name}&agent={agent.name}", GET=USERS),
    **each("/", "sessions/{session.id}/feedback/ add-to-suite/?run={run.id}", GET=READ),
    "/runs/{run.id}/feedback/": {"POST": READ},
    "/create-suite/": {"POST": USERS},
    **each("/suites/{suite.name}", "/ /?tab=evaluations /new-case/", GET=READ_SUITE),
    **each("/suites/{suite.name}/", "rename/ delete/ import/ add-case/", POST=EDIT_SUITE),
    **each("/", "cases/{case.id}/save/ cases/{case.id}/delete/ add-to-suite/save/", POST=EDIT_SUITE),
    **each("/", "cases/{case.id}/ bisections/{bisection.id}/", GET=READ_SUITE),
    **each("/evaluations/{evaluation.id}", "/ /cases/{case.id}/", GET=READ_SUITE),
    **each("/evaluations/{evaluation.id}/", "cancel/ cases/{case.id}/bisect/", POST=EVALUATE),
    **each("/", "evaluate/start/ bisections/{bisection.id}/cancel/", POST=EVALUATE),
    "/evaluations/{evaluation.id}/delete/": {"POST": DELETE_EVALUATION},
}

# The sections of the settings share their routes. For each: who may list it, who may touch a row, and a row.
SETTINGS = {
    "agents": (EDITORS, Rule("editor staff", "user", unaware="other_editor"), "{spare_agent.pk}"),
    "models": (STAFF, STAFF, "{spare_model.pk}"),
    "tool-servers": (STAFF, STAFF, "{tool_server.pk}"),
    "skills": (STAFF, STAFF, "{skill.pk}"),
    "environments": (STAFF, STAFF, "{environment.pk}"),
    "repositories": (STAFF, STAFF, "{repository.pk}"),
    "projects": (STAFF, STAFF, "{project.pk}"),
    "users": (STAFF, STAFF, "{invited.pk}"),
    "tokens": (USERS, OWN, "{token.pk}"),
    "memories": (USERS, OWN, "{memory.pk}"),
    "schedules": (USERS, OWN, "{schedule.pk}"),
    "webhooks": (USERS, OWN, "{webhook.pk}"),
}

VERBS = {("webhooks", "redeliver"): REDELIVER}  # Those that ask more than their section does.

SOCKETS = {
    "/ws/v1/sessions/{session}/": READ,
    "/ws/pages/sessions/": USERS,
    "/ws/pages/sessions/{session}/?tip={head}&floor=0": READ,
    "/ws/pages/comparisons/{comparison}/": READ_COMPARISON,
    "/ws/pages/replays/{replay}/": READ,
}
