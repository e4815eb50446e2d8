"""Asking for routes as one person after another, with every answer searched for what that person may not see."""

import json
from itertools import product

from django.test import Client

from agentsite.dashboard.settings_pages.views import SECTIONS
from runs_app.models import EndUserToken, ToolCall
from tests.agentsite.api import rights, routes
from tests.agentsite.api.bodies import body_for
from tests.agentsite.api.rights import IN, SIGN_IN
from tests.agentsite.api.world import FORKED, PERSONAL, PRIVATE, PROMPT, TYPED, undone

MAY_SEE = {
    PRIVATE: f"{rights.READERS} end_user",
    FORKED: rights.FORK_READERS,
    PERSONAL: "author staff",
    TYPED: rights.SUITE_READERS,
    PROMPT: rights.MEMBERS,
}


def settings_routes():
    for slug, section in SECTIONS.items():
        listing, touching, row = routes.SETTINGS[slug]
        yield f"/settings/{slug}/", {"GET": listing}
        if section.new:
            yield f"/settings/{slug}/new/", {"GET": listing, "POST": listing}
        if section.editable:
            yield f"/settings/{slug}/{row}/", {"GET": touching, "POST": touching}
        for verb in section.verbs:
            yield f"/settings/{slug}/{row}/{verb}/", {"POST": routes.VERBS.get((slug, verb), touching)}


TABLES = {
    "api": {f"/api/v1/{path}": rules for path, rules in routes.API.items()},
    "open": routes.OPEN,
    "pages": routes.PAGES,
    "settings": dict(settings_routes()),
}


class Visitor:
    def __init__(self, world, name, by_token=False, standings=None):
        self.world, self.name, self.client = world, name, Client(headers={"host": "localhost"})
        people = rights.IN_PROJECT if world.in_project else rights.WITHOUT_PROJECT
        self.standings = people.get(name, "") if standings is None else standings
        if name != "nobody" and by_token:
            self.client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {world.tokens[name]}"
        elif name != "nobody":
            self.client.force_login(world.users[name])
        self.cookies = self.client.cookies.output(attrs=[], header="", sep=";")

    def ask(self, method, path, body=None):
        """What came of it, in the words of a Rule. Its effects are undone."""
        self.client.cookies.load(self.cookies)
        with undone():
            if body is None:
                response = self.client.generic(method, path)
            elif path.startswith("/api/"):
                response = self.client.generic(method, path, json.dumps(body), "application/json")
            else:
                response = self.client.post(path, body)
            endless = response.streaming and response.is_async
            self.said = f"{response.headers} {response.cookies} {b'' if endless else response.getvalue()}"
        self.status = status = response.status_code
        hidden = [text for text, who in MAY_SEE.items() if not rights.overlap(self.standings, who)]
        shown = [text for text in (*self.world.keys, *hidden) if text in self.said]
        assert not shown, f"{method} {path} shows {self.name} {shown}"
        if status == 401 or ("/login/" in response.get("Location", "") and path != "/accounts/logout/"):
            return SIGN_IN
        return IN if status < 400 or status == 409 or (status == 400 and body is None) else status


def walk(table, visitors):
    """Ask for each route and method as each visitor, and yield the answers that their rules do not expect."""
    for template, rules in table.items():
        for (method, rule), visitor in product(rules.items(), visitors):
            world = visitor.world
            found = visitor.ask(method, template.format(**vars(world)), body_for(world, method, template))
            if found != (expected := rule.expects(visitor.standings, in_project=world.in_project)):
                yield f"{method} {template} as {visitor.name}: {found} ({visitor.status}), not {expected}"


def walk_as_end_users(world, *, may_start=True, **has_session):
    """Yield the API's wrong answers to these end users, each of whom may or may not reach the world's session."""
    ToolCall.objects.update(session=world.session, run=world.run, waiting_for="answer")
    EndUserToken.objects.update(write_state=True)
    for name, reaches in has_session.items():
        visitor = Visitor(world, name, by_token=True, standings="end_user" if reaches else "")
        for template, method in product(routes.API, routes.METHODS):
            is_named = template in routes.END_USERS[method].split()
            expected = 403 if not is_named else IN if reaches or "{" not in template else 404
            if (method, template) == ("POST", "sessions/") and not may_start:
                expected = 403
            if (found := visitor.ask(method, f"/api/v1/{template}".format(**vars(world)))) != expected:
                yield f"{method} {template} as {name}: {found}, not {expected}"
