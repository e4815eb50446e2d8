from django.db import models
from django.utils import timezone

from runs_app.models import validators


class Environment(models.Model):
    """What an agent's commands run in: how a checkout is prepared, its variables, and the hosts that it may reach."""

    name = models.CharField(max_length=100, unique=True, validators=[validators.validate_name])
    setup = models.TextField(blank=True, help_text="Commands that prepare a checkout, such as installing packages.")
    variables = models.JSONField(default=dict, blank=True, help_text="Names to values.")
    encrypted_secrets = models.JSONField(default=dict, blank=True, editable=False)
    allowed_hosts = models.JSONField(default=list, blank=True, help_text="The hosts that commands may reach.")
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
