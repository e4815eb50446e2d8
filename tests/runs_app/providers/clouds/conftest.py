from types import SimpleNamespace

import pytest

from tests.runs_app.providers.clouds import azure, bedrock, vertex


@pytest.fixture(scope="package")
def clouds(model_server):
    with azure.Azure(model_server) as one, bedrock.Bedrock(model_server) as two, vertex.Vertex(model_server) as three:
        yield SimpleNamespace(azure=one, bedrock=two, vertex=three)
