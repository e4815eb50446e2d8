from tests.support.waiting import wait_until


def data_of(api, session, kind):
    return [event["data"] for event in api.events(session) if event["type"] == kind]


def errands_done(api, session):
    """Wait until no errand is under way, and return how each ended."""
    wait_until(lambda: len(data_of(api, session, "errand.started")) == len(data_of(api, session, "errand.ended")))
    return [(ended["kind"], ended["status"]) for ended in data_of(api, session, "errand.ended")]
