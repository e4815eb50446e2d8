"""What the site keeps about its own pages and credentials, and about the requests of other protocols."""

from django.conf import settings
from django.db import models
from django.utils import timezone
from knox.models import AuthToken

from runs_app.models import Run
from sessions_app.models import Session
from sessions_app.models.base import IdField, Row


class TokenDetails(models.Model):
    """An API token's name, origin and last use, for which Knox has no columns."""

    token = models.OneToOneField(AuthToken, models.CASCADE, primary_key=True, related_name="details")
    name = models.CharField(max_length=100, blank=True)
    last_used_at = models.DateTimeField(null=True, help_text="To the minute.")
    made_with = models.CharField(max_length=16, blank=True, help_text="The id of the token that asked for this one.")

    def __str__(self) -> str:
        return self.name


class Identity(models.Model):
    """Ties an account to a person of an OpenID Connect issuer."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="agentsite_identities")
    issuer = models.CharField(max_length=500)
    subject = models.CharField(max_length=255)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        verbose_name_plural = "identities"
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="identity_used_once")]

    def __str__(self) -> str:
        return f"{self.subject} at {self.issuer}"


class Submission(models.Model):
    """The key of a form that has created something, so that sending it again creates nothing."""

    key = models.UUIDField(primary_key=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return str(self.key)


class Exchange(Row):
    """One request of a client that keeps its own history, and the part of a run that answers it.

    A run spans several exchanges if it waits for its client in between.
    """

    scope = models.CharField(max_length=64, help_text="A digest of the caller, the agent and any end user.")
    digest = models.CharField(max_length=64, help_text="Of the scope and the client's history, with its input.")
    fingerprint = models.CharField(max_length=64, help_text="A digest of that history and the run's options.")
    key = models.CharField("idempotency key", max_length=255, blank=True)
    session = models.ForeignKey(Session, models.CASCADE, related_name="+")
    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    resumed_in = IdField(blank=True, help_text="The snapshot in which the run stood, if it had started before.")
    after_seq = models.PositiveBigIntegerField(help_text="Its answer is in the run's events after this one.")
    seen_seq = models.PositiveBigIntegerField(null=True, help_text="The last event of an answer that was sent whole.")
    preface = models.TextField(blank=True, help_text="What the run before wrote after its client had left.")
    asides = models.JSONField(default=list, help_text="Texts that the client was sent and that no message holds.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["digest", "-created_at"], name="exchange_by_history"),
            models.Index(fields=["scope", "key"], condition=~models.Q(key=""), name="exchange_by_key"),
        ]


class StoredResponse(models.Model):
    """Makes an exchange a response of OpenAI's protocol, which can be retrieved and continued by its id."""

    exchange = models.OneToOneField(Exchange, models.CASCADE, primary_key=True, related_name="response")
    parameters = models.JSONField(help_text="Those of the request that the response repeats.")

    def __str__(self) -> str:
        return f"resp_{self.pk}"


class ClientKey(models.Model):
    """A name that a client chose itself, such as an AG-UI thread's id, and the session that it stands for."""

    key = models.CharField(max_length=64, unique=True, help_text="A digest of the name, the caller and the agent.")
    session = models.ForeignKey(Session, models.CASCADE, related_name="+")
    data = models.JSONField(default=dict, blank=True, help_text="What its protocol has to remember.")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.key
