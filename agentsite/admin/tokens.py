from datetime import datetime

import knox.admin  # noqa: F401 - registers the page that is replaced below
from django.contrib import admin
from django.http import HttpRequest
from knox.models import AuthToken

from agentsite.admin.base import DeletedByAction, RecordAdmin
from agentsite.auth import tokens
from runs_app import access

# Knox's own page makes tokens for any user, and so would let staff act in another's name.
admin.site.unregister(AuthToken)


@admin.register(AuthToken)
class TokenAdmin(RecordAdmin[AuthToken], DeletedByAction[AuthToken]):
    """Deleting a token revokes it."""

    list_display = fields = ("token_key", "name", "user", "created", "last_used", "expiry")
    list_select_related = ["user", "details"]
    list_filter = ["created"]
    search_fields = ["token_key", "details__name", "user__username"]
    ordering = ["-created"]

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return access.may_administer(request.user)

    def remove(self, row: AuthToken) -> None:
        tokens.revoke(row)

    def name(self, token: AuthToken) -> str:
        return tokens.details(token).name

    def last_used(self, token: AuthToken) -> datetime | None:
        return tokens.details(token).last_used_at
