"""Who signs in to which account by single sign-on."""

from django.contrib import admin
from django.http import HttpRequest

from agentsite.admin.base import DeletedByAction
from agentsite.auth.sso import identities
from agentsite.models import Identity


@admin.register(Identity)
class IdentityAdmin(DeletedByAction[Identity]):
    """Staff can untie a person from an account. Tying one would let them sign in as another."""

    list_display = ["user", "subject", "issuer", "created_at"]
    list_filter = ["created_at"]
    list_select_related = ["user"]
    search_fields = ["user__username", "subject__exact"]
    ordering = ["-pk"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Identity | None = None) -> bool:
        return False

    def remove(self, row: Identity) -> None:
        identities.disconnect(row)
