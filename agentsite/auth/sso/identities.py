"""Which account an issuer's person has. Only the issuer and the subject decide that, never a name or an address."""

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import IntegrityError, transaction

from agentsite.auth import users
from agentsite.auth.sso.claims import Person
from agentsite.models import Identity
from runs_app import access, actors, audit
from runs_app.actions import projects
from sessions_app.changes import writing
from sessions_app.models import Membership, Project
from sessions_app.users import User


def find(person: Person) -> User | None:
    found = Identity.objects.filter(issuer=person.issuer, subject=person.subject).select_related("user").first()
    return found.user if found else None


def account_of(person: Person) -> User:
    """Return the person's account, new if need be, with the address and the rights that the issuer now gives.

    Raises PermissionDenied if they may not sign in.
    """
    _require_admitted(person)
    with actors.acting_as(None), writing():
        user = find(person) or _join(person)
        if not user.is_active:
            raise PermissionDenied("Your account on this site is disabled.")
        _take_roles(person, user)
        changes: users.Changes = {"email": person.email} if person.email else {}
        if person.in_staff_group is not None and access.follows_claims(user):
            changes["is_staff"] = person.in_staff_group
        return users.change(user, **changes)


def connect(person: Person, user: User) -> None:
    """Tie the person to an account that is signed in. Raises PermissionDenied if either is tied to another."""
    _require_admitted(person)
    with writing():
        User.objects.select_for_update(no_key=True).get(pk=user.pk)
        if (known := find(person)) == user:
            return
        if known:
            raise PermissionDenied(f"That person already signs in as {known}. Staff can undo that in the admin.")
        if Identity.objects.filter(user=user, issuer=person.issuer).exists():
            raise PermissionDenied("This account is already connected to another person.")
        _tie(person, user, by=user)


def disconnect(identity: Identity) -> None:
    """Untie them. At their next sign-in, the person gets a new account."""
    if (actor := actors.current()) and not access.may_edit_account(access.owner_of(actor), identity.user):
        raise PermissionDenied("Only a superuser changes the accounts of staff.")
    with writing():
        if Identity.objects.filter(pk=identity.pk).delete()[0]:
            audit.record("identity.removed", identity.user, {"issuer": identity.issuer, "subject": identity.subject})


def _require_admitted(person: Person) -> None:
    if not person.is_admitted:
        raise PermissionDenied("Your identity provider knows you, but you are not among those who may use this site.")


def _join(person: Person, tries: int = 3) -> User:
    """Make the account. Another sign-in may take the name meanwhile, or make this very account."""
    try:
        with transaction.atomic():
            user = users.create(users.free_name(person.name))
            _tie(person, user)
            return user
    except (IntegrityError, ValidationError):
        if known := find(person):
            return known
        if tries == 1:
            raise
        return _join(person, tries - 1)


def _tie(person: Person, user: User, by: User | None = None) -> None:
    Identity.objects.create(user=user, issuer=person.issuer, subject=person.subject)
    audit.record("identity.added", user, {"issuer": person.issuer, "subject": person.subject}, by)


def _take_roles(person: Person, user: User) -> None:
    """Projects are locked in the order of their names, so that two sign-ins cannot deadlock."""
    roles = person.roles
    held = dict(Membership.objects.filter(user=user, from_sso=True).values_list("project__name", "role"))
    for project in Project.objects.filter(name__in=[*roles, *held]).order_by("name"):
        if project.name not in roles:
            projects.remove_member(project, user, from_sso=True)
        elif roles[project.name] != held.get(project.name):
            projects.set_member(project, user, roles[project.name], from_sso=True)
