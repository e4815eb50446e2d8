"""What an issuer's claims mean here, by the site's settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from agentsite.conf import app_settings
from sessions_app.models import Role

LONGEST_EMAIL = 254


@dataclass(frozen=True)
class Person:
    issuer: str
    subject: str
    name: str
    email: str  # Empty if the issuer says that it is not verified.
    verified: bool
    groups: frozenset[str]

    @classmethod
    def of(cls, claims: Mapping[str, Any]) -> Self:
        email, said = _address(claims.get("email")), str(claims.get("email_verified")).lower()  # Cognito's is a string.
        name = str(claims.get("preferred_username") or email or claims.get("name") or claims["sub"]).partition("@")[0]
        usable = "" if said == "false" else email
        return cls(claims["iss"], str(claims["sub"]), name, usable, said == "true", _groups(claims))

    @property
    def is_admitted(self) -> bool:
        """Whether they pass each limit that is set."""
        domains = {name.lower().removeprefix("@") for name in app_settings.AGENTSITE_OIDC_ALLOWED_DOMAINS}
        if domains and not (self.verified and self.email.rpartition("@")[2].lower() in domains):
            return False
        groups = app_settings.AGENTSITE_OIDC_ALLOWED_GROUPS
        return not groups or not self.groups.isdisjoint(groups)

    @property
    def in_staff_group(self) -> bool | None:
        """None on a site whose staff are appointed by hand."""
        groups = app_settings.AGENTSITE_OIDC_STAFF_GROUPS
        return not self.groups.isdisjoint(groups) if groups else None

    @property
    def roles(self) -> dict[str, str]:
        """The highest role that their groups give them, by the project's name."""
        given = [rule for rule in map(project_rule, app_settings.AGENTSITE_OIDC_PROJECT_GROUPS) if rule]
        ascending = sorted(given, key=lambda rule: Role.values.index(rule[2]))
        return {project: role for group, project, role in ascending if group in self.groups}


def project_rule(text: str) -> tuple[str, str, str] | None:
    """Split GROUP=PROJECT:ROLE. A group's name may hold "=", and a project's ":"."""
    group, _, rest = text.rpartition("=")
    project, _, role = rest.rpartition(":")
    return (group, project, role) if group and project and role in Role.values else None


def groups_matter() -> bool:
    """Whether any setting names a group."""
    return bool(
        app_settings.AGENTSITE_OIDC_ALLOWED_GROUPS
        or app_settings.AGENTSITE_OIDC_STAFF_GROUPS
        or app_settings.AGENTSITE_OIDC_PROJECT_GROUPS
    )


def groups_claim(claims: Mapping[str, Any]) -> object:
    """Read the claim by its name, or else by a path such as realm_access.roles. Returns None if it is missing."""
    name = app_settings.AGENTSITE_OIDC_GROUPS_CLAIM
    found: Any = claims
    for key in [name] if name in claims else name.split("."):
        found = found.get(key) if isinstance(found, Mapping) else None
    return found


def _address(value: object) -> str:
    try:
        validate_email(str(value))
    except ValidationError:
        return ""
    return str(value) if len(str(value)) <= LONGEST_EMAIL else ""


def _groups(claims: Mapping[str, Any]) -> frozenset[str]:
    found = groups_claim(claims)
    return frozenset([found] if isinstance(found, str) else map(str, found) if isinstance(found, list | dict) else ())
