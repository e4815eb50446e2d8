"""Adding a model, from a provider or on this machine, and mending a refused key."""

from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.debug import sensitive_post_parameters

from agentsite.dashboard.decorators import AuthenticatedRequest, action, go_to, page, read, require_staff
from agentsite.dashboard.model_forms import PROVIDERS, KeyForm, LocalForm, ProviderForm
from runs_app.actions import catalog, sessions
from runs_app.local import catalog as local
from runs_app.local import downloads
from runs_app.models import LanguageModel
from runs_app.providers import discovery
from sessions_app.models import Session


@page
def index(request: AuthenticatedRequest) -> HttpResponse:
    return render(request, "agentsite/models/page.html", choices() | {"models": LanguageModel.objects.active()})


def choices() -> dict[str, Any]:
    """Build the context of the forms that add a model. A download that is under way shows again after a reload."""
    offered = [(offer.model_id, downloads.progress(offer.model_id)) for offer in local.OFFERS]
    model_id, progress = next((pair for pair in offered if pair[1].state == "downloading"), ("", None))
    return {
        "providers": PROVIDERS,
        "protocols": LanguageModel.Protocol.choices,
        "offers": local.OFFERS,
        "on_disk": [model_id for model_id, progress in offered if progress.state == "ready"],
        "missing_extra": "" if local.available() else local.MISSING_EXTRA,
        "model_id": model_id,
        "progress": progress,
    }


@sensitive_post_parameters("api_key")
@action
def try_key(request: AuthenticatedRequest) -> HttpResponse:
    require_staff(request)
    given = read(ProviderForm, request)
    listed = discovery.list_models(given["provider"], given["base_url"], given["api_key"])
    return render(
        request, "agentsite/models/listed.html", {"listed": listed, "usual": PROVIDERS[given["provider"]].usual_model}
    )


@sensitive_post_parameters("api_key")
@action
def connect(request: AuthenticatedRequest) -> HttpResponse:
    require_staff(request)
    given = read(ProviderForm, request)
    if not (model_id := given["model_id"] or given["listed"]):
        raise ValidationError("Type a model id, or test the key and pick one from the list.")
    fields = {name: given[name] for name in ("provider", "protocol", "base_url")}
    return _begin(request, catalog.connect_model(given["api_key"], model_id=model_id, **fields))


@sensitive_post_parameters("api_key")
@action
def replace_key(request: AuthenticatedRequest, pk: int) -> HttpResponse:
    require_staff(request)
    model = catalog.save_model(LanguageModel.objects.get(pk=pk), read(KeyForm, request)["api_key"])
    return render(request, "agentsite/models/key_saved.html", {"model": model})


@action
def download(request: AuthenticatedRequest) -> HttpResponse:
    downloads.start(model_id := _local_id(request))
    return _report(request, model_id, "agentsite/models/download.html")


@action
def follow_download(request: AuthenticatedRequest) -> HttpResponse:
    return _report(request, _local_id(request), "agentsite/models/progress.html")


@action
def cancel_download(request: AuthenticatedRequest) -> HttpResponse:
    downloads.cancel(model_id := _local_id(request))
    return render(
        request, "agentsite/models/download.html", {"model_id": model_id, "progress": downloads.progress(model_id)}
    )


def _local_id(request: AuthenticatedRequest) -> str:
    require_staff(request)
    return str(read(LocalForm, request)["model_id"])


def _report(request: AuthenticatedRequest, model_id: str, while_downloading: str) -> HttpResponse:
    progress = downloads.progress(model_id)
    context = {"model_id": model_id, "progress": progress}
    if progress.state == "ready":
        return _begin(request, _local_model(model_id))
    if progress.state == "downloading":
        return render(request, while_downloading, context)
    response = render(request, "agentsite/models/download.html", context)
    response["HX-Retarget"] = "#download"
    return response


def _local_model(model_id: str) -> LanguageModel:
    offer = next((offer for offer in local.OFFERS if offer.model_id == model_id), None)
    name, window = (offer.name, offer.context_window) if offer else (model_id, None)
    return catalog.connect_model(name=name, provider="local", model_id=model_id, context_window=window)


def _begin(request: AuthenticatedRequest, model: LanguageModel) -> HttpResponse:
    return go_to(sessions.create(request.user, Session.Source.WEB, model=model))
