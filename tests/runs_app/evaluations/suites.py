"""A suite, as a test uses it through the API."""

import json

from tests.support.probes import unique
from tests.support.scripts import say, script
from tests.support.waiting import wait_until


class Suite:
    def __init__(self, api, **fields):
        self.api, self.name = api, api.post("suites/", name=unique("suite"), **fields)["name"]
        self.path = f"suites/{self.name}/"

    def add(self, source, *checks):
        """Return the id of a new case, from a run or a text."""
        given = {"input": source} if isinstance(source, str) else {"run": source["id"]}
        return self.api.post(f"{self.path}cases/", **given, **({"checks": checks} if checks else {}))["id"]

    def start(self, agent="tester", **fields):
        return self.api.post(f"{self.path}evaluations/", agent=agent, **fields)

    def ended(self, row, kind="evaluations", seconds=30):
        def poll():
            return (now := self.api.get(f"{kind}/{row['id']}/", wait=10))["status"] != "running" and now

        return wait_until(poll, f"{row['id']} to end", seconds=seconds)

    def evaluate(self, agent="tester", **fields):
        return self.ended(self.start(agent, **fields))

    def results(self, evaluation, **query):
        return self.api.rows(f"evaluations/{evaluation['id']}/results/", **query)


def contains(text):
    return {"type": "contains", "text": text}


def judge(reply, model="chat", **options):
    """A judge that gives this reply: a step, a text, or an object as JSON."""
    step = say(json.dumps(reply), **options) if isinstance(reply, dict) else reply
    return {"type": "judge", "rubric": script(step), "model": model}


def counts(evaluation):
    return evaluation["passed"], evaluation["failed"], evaluation["errors"]
