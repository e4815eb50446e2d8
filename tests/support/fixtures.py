"""Fixtures for sites, their servers and their users."""

from contextlib import ExitStack

import pytest

from tests.support.model_server import ModelServer
from tests.support.probes import Probe
from tests.support.servers import Postgres, Redis
from tests.support.site import MODELS, Cluster, Site


@pytest.fixture(scope="session")
def site(tmp_path_factory, model_server, template):
    """The site that tests share. Leave its processes, its four models and its agent as they are."""
    with Site(tmp_path_factory.mktemp("site"), model_server, template.postgres, template) as site:
        site.serve()
        site.furnish()
        yield site


@pytest.fixture(scope="session")
def api(site):
    return site.api


@pytest.fixture(scope="session")
def outsider(site):
    """bob, who is not staff."""
    return site.user("bob")


@pytest.fixture
def session(api):
    return api.new_session()


@pytest.fixture(params=MODELS)
def each_model(request):
    """Runs the test once for each protocol, with the name of its model."""
    return request.param


@pytest.fixture
def probe():
    yield (probe := Probe())
    probe.open()  # A tool left blocked would hold a thread of the shared site, or SQLite's write lock.


@pytest.fixture
def make_site(tmp_path_factory, model_server, template):
    """make_site(*serve_flags, **environment): a private site, like `site`.

    furnish=False leaves out the models and the agent, and serve=False starts nothing. blank=True gives a site that
    has never been started: no tables, users, models or agents.
    """
    with ExitStack() as stack:

        def make_site(*flags, serve=True, furnish=True, blank=False, **env):
            folder = tmp_path_factory.mktemp("site")
            site = stack.enter_context(Site(folder, model_server, template.postgres, None if blank else template, env))
            if serve:
                site.serve(*flags)
                if furnish and not blank:
                    site.furnish()
            return site

        yield make_site


@pytest.fixture
def cluster(tmp_path_factory, model_server, cluster_template, redis):
    """PostgreSQL, Redis and `serve --no-worker`. The test adds workers with `cluster.worker()`."""
    postgres = cluster_template.postgres
    if not postgres.process.alive:  # An earlier test left it stopped.
        postgres.start()
    with Cluster(tmp_path_factory.mktemp("cluster"), model_server, postgres, redis, cluster_template) as cluster:
        cluster.serve("--no-worker")
        cluster.furnish()
        yield cluster


@pytest.fixture
def redis():
    with Redis() as redis:
        yield redis


@pytest.fixture(scope="session")
def model_server(tmp_path_factory):
    with ModelServer(tmp_path_factory.mktemp("model")) as server:
        yield server


@pytest.fixture(scope="session")
def template(tmp_path_factory, shared_postgres):
    return make_template(tmp_path_factory, shared_postgres)


@pytest.fixture(scope="session")
def cluster_template(tmp_path_factory):
    with Postgres() as postgres:
        yield make_template(tmp_path_factory, postgres)


def make_template(tmp_path_factory, postgres):
    """A migrated site with ada and bob. Copying it is much quicker than making another."""
    with Site(tmp_path_factory.mktemp("template"), None, postgres) as site:
        site.user("ada", staff=True)
        site.user("bob")
    return site
