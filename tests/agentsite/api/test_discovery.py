import socket

import pytest
from django.core.exceptions import ValidationError

from runs_app.providers.discovery import list_models
from tests.support.model_server import KEY, LISTED_MODELS, PROVIDERS

pytestmark = pytest.mark.parametrize("provider", PROVIDERS)


def test_a_good_key_lists_the_providers_models(model_server, provider):
    assert list_models(provider, model_server.base_url(provider, locked=True), KEY) == list(LISTED_MODELS)


def test_a_bad_key_gives_the_providers_reason(model_server, provider):
    with pytest.raises(ValidationError, match="The API key is not valid"):
        list_models(provider, model_server.base_url(provider, locked=True), "sk-not-the-right-one")


def test_a_key_pasted_with_spaces_is_tried_as_it_would_be_saved(model_server, provider):
    assert list_models(provider, model_server.base_url(provider, locked=True), f" {KEY}\n") == list(LISTED_MODELS)


def test_an_address_that_refuses_connections_is_named(provider):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(ValidationError, match=url):
            list_models(provider, url, KEY)


def test_something_that_is_no_address_is_refused_before_any_request(provider):
    with pytest.raises(ValidationError, match="http or https address"):
        list_models(provider, "not an address", KEY)
