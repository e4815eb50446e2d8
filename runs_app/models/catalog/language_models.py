"""Models."""

import math
from contextlib import suppress
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from runs_app import encryption, presets
from runs_app.local import catalog as local
from runs_app.loop import pricing
from runs_app.loop.endpoints import ModelEndpoint, Prices
from runs_app.loop.failures import AuthError
from runs_app.models import validators
from runs_app.models.catalog.revisions import Revised

PRICE_FIELDS = ("input_price", "output_price", "cached_input_price", "cache_write_price")
_PRICE: dict[str, Any] = {
    "null": True,
    "blank": True,
    "validators": [MinValueValidator(0), MaxValueValidator(1_000_000)],
    "help_text": "USD a million tokens.",
}


class LanguageModel(Revised):
    class Protocol(models.TextChoices):
        RESPONSES = "responses", "Responses"
        CHAT = "chat", "Chat completions"

    addressing_fields = ("provider", "protocol", "model_id", "base_url")
    defining_fields = (*addressing_fields, "context_window", "fallback", "settings", *PRICE_FIELDS)

    provider = models.CharField(max_length=30, choices={name: p.label for name, p in presets.PRESETS.items()})
    protocol = models.CharField(
        max_length=20, choices=Protocol, blank=True, default="", db_default="", help_text="Empty: the provider's usual."
    )
    model_id = models.CharField("model id", max_length=500)
    base_url = models.CharField("base URL", max_length=500, blank=True, validators=[validators.validate_address])
    encrypted_key = models.TextField(blank=True, editable=False)
    key_refused = models.BooleanField(default=False, editable=False)
    answered = models.BooleanField(default=False, db_default=False, editable=False, help_text="It has ever answered.")
    last_error = models.TextField(
        blank=True, default="", db_default="", editable=False, help_text="Why it failed, if it has not answered since."
    )
    reported = models.JSONField(null=True, editable=False, help_text="Its window and abilities, as its server says.")
    failures = models.PositiveIntegerField(
        default=0, editable=False, help_text="Calls in a row that its fallback took."
    )
    probe_at = models.DateTimeField(null=True, editable=False, help_text="With its circuit open, when to try it again.")
    context_window = models.PositiveIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(10**9)], help_text="Tokens."
    )
    input_price = models.FloatField(**_PRICE)
    output_price = models.FloatField(**_PRICE)
    cached_input_price = models.FloatField(**_PRICE)
    cache_write_price = models.FloatField(**_PRICE)
    fallback = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="backs_up")
    settings = models.JSONField(default=dict, blank=True, validators=[validators.validate_settings])

    class Meta:
        verbose_name = "model"
        ordering = ["name"]

    def clean(self) -> None:
        self.settings = self.settings or {}
        if self.provider in presets.PRESETS:
            self._check_provider(presets.PRESETS[self.provider])
        if self.retired and self.pk and (users := self.users()):
            raise ValidationError({"retired": f"First choose another model for {', '.join(users)}."})
        for name in PRICE_FIELDS:
            if isinstance(price := getattr(self, name), float) and math.isnan(price):
                raise ValidationError({name: "Give a number."})
        if (self.input_price is None) != (self.output_price is None):
            missing = "input_price" if self.input_price is None else "output_price"
            raise ValidationError({missing: "Give both prices, or neither."})
        if (chain := self.chain())[-1].fallback:
            circle = " → ".join(model.name for model in [*chain, chain[-1].fallback])
            raise ValidationError({"fallback": f"The fallbacks would form a circle: {circle}."})
        if self.pk and not all(link.is_priced for link in chain):
            for agent in self.agents.model.objects.filter(budget__has_key="max_cost"):
                if agent.budget["max_cost"] and self in agent.model.chain():
                    raise ValidationError(
                        {"input_price": f"The agent {agent.name} has a max_cost, which needs prices."}
                    )

    def _check_provider(self, preset: presets.Preset) -> None:
        if self.provider == "local":
            try:
                local.check(self.model_id)
            except ValueError as error:
                raise ValidationError({"model_id": str(error)}) from None
        elif not self.address:
            raise ValidationError({"base_url": "This provider needs the address of its API."})
        if self.protocol and not preset.has_protocols:
            raise ValidationError({"protocol": f"{preset.label} has only one protocol. Leave this empty."})
        if not self.pk and preset.missing_extra:
            raise ValidationError({"provider": preset.missing_extra})

    def revised(self, changed: set[str]) -> None:
        self.failures, self.probe_at = 0, None
        if changed.intersection(self.addressing_fields):
            self.answered, self.last_error, self.reported = False, "", None

    @classmethod
    def record_answer(cls, endpoint: ModelEndpoint) -> None:
        """Marks the model as working, and closes its circuit. It costs no query while all is well."""
        if not endpoint.healthy:
            working = {"answered": True, "last_error": "", "key_refused": False, "failures": 0, "probe_at": None}
            cls.objects.filter(revision=endpoint.revision).update(**working)

    @classmethod
    def record_failure(cls, revision: int | None, detail: str, *, key_refused: bool) -> None:
        """Notes why a call failed, unless the model has been changed since."""
        failed = {"last_error": detail or "The call failed."} | ({"key_refused": True} if key_refused else {})
        cls.objects.filter(revision=revision).update(**failed)

    def set_key(self, key: str) -> None:
        """Raises ValidationError for a key that no HTTP header could carry."""
        try:
            validators.validate_provider_key(self.provider, key := key.strip())
        except ValidationError as error:
            raise ValidationError({"api_key": error.messages}) from None
        self.encrypted_key, self.key_refused = encryption.encrypt(key), False
        self.last_error = ""

    def has_key(self, key: str) -> bool:
        """Whether this is its stored key. An empty one stands for none."""
        try:
            return encryption.decrypt(self.encrypted_key) == key.strip()
        except ValueError:
            return False

    def users(self) -> list[str]:
        """The agents and schedules that would start new sessions with it, in words."""
        agents = [f"the agent {name}" for name in self.agents.filter(retired=False).values_list("name", flat=True)]
        return agents + self.running_schedules()

    def chain(self) -> list["LanguageModel"]:
        """This model and its fallbacks, in order."""
        chain = [self]
        while (spare := chain[-1].fallback) and spare not in chain:
            chain.append(spare)
        return chain

    def endpoints(self, overrides: dict[str, Any] | None = None) -> list[ModelEndpoint]:
        """This model's, and those of its fallbacks that are not retired and whose keys can be read."""
        found = [self.endpoint(overrides)]
        for spare in self.chain()[1:]:
            if not spare.retired:
                with suppress(AuthError):
                    found.append(spare.endpoint(overrides))
        return found

    def endpoint(self, overrides: dict[str, Any] | None = None) -> ModelEndpoint:
        """Raises AuthError if the stored key cannot be read."""
        try:
            key = encryption.decrypt(self.encrypted_key) or presets.environment_key(self.address)
        except ValueError as error:
            raise AuthError(f"The key of {self.name} cannot be read: {error}. Enter it again.") from None
        settings = {name: value for name, value in (self.settings | (overrides or {})).items() if value is not None}
        return ModelEndpoint(
            self.name,
            self.provider,
            self.model_id,
            self.address,
            key,
            context_window=self.window,
            prices=self.prices,
            settings=settings,
            revision=self.revision_id,
            key_refused=self.key_refused,
            failures=self.failures,
            protocol=self.protocol,
            entered_window=self.context_window,
            healthy=self.answered and not (self.key_refused or self.failures or self.last_error),
        ).with_report(self.reported)

    @property
    def address(self) -> str:
        return presets.address(self.provider, self.base_url)

    @property
    def window(self) -> int | None:
        if windows := list(filter(None, (self.context_window, self.reported and self.reported["context_window"]))):
            return int(min(windows))
        known = pricing.published(self.model_id, self.address)
        return known.model.context_window if known else None

    @property
    def prices(self) -> Prices | None:
        if self.input_price is None or self.output_price is None:
            return Prices(0, 0, 0) if self.provider == "local" else None
        cached = self.input_price if self.cached_input_price is None else self.cached_input_price
        return Prices(self.input_price, self.output_price, cached, self.cache_write_price)

    @property
    def is_priced(self) -> bool:
        return self.prices is not None or pricing.published(self.model_id, self.address) is not None


def require_prices(model: LanguageModel) -> None:
    if unpriced := [link.name for link in model.chain() if not link.is_priced]:
        raise ValidationError({"budget": f"max_cost needs prices, and those of {unpriced[0]} are unknown."})
