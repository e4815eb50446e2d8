"""Rights over the whole site, and over accounts."""

from django.contrib.auth.models import AnonymousUser, Permission
from django.db.models import Exists, OuterRef, Q, QuerySet

from runs_app.access.callers import Caller, EndUser
from sessions_app.users import User


def may_administer(user: Caller | AnonymousUser) -> bool:
    """Change models, agents, tool servers, users and caps, and use the admin."""
    return not isinstance(user, EndUser) and user.is_staff


def may_review(user: Caller) -> bool:
    """Read everyone's sessions and decide their calls."""
    return not isinstance(user, EndUser) and (user.is_staff or user.has_perm("sessions_app.review_session"))


def may_see_tracebacks(user: User | AnonymousUser) -> bool:
    return user.is_staff


def review_permission() -> QuerySet[Permission]:
    return Permission.objects.filter(content_type__app_label="sessions_app", codename="review_session")


def has_review_permission() -> Exists:
    """Return an annotation for users: whether they have that permission, of their own or through a group."""
    return Exists(review_permission().filter(Q(user=OuterRef("pk")) | Q(group__user=OuterRef("pk"))))


def administrators() -> QuerySet[User]:
    return User._default_manager.filter(is_staff=True)


def may_edit_account(user: User, account: User) -> bool:
    """Rename, disable or invite it. It is asked of those who `may_administer`."""
    return user.is_superuser or not (account.is_staff or account.is_superuser)


def may_appoint_staff(user: User, account: User) -> bool:
    """Give or take its staff rights. Nobody changes their own."""
    return user.is_superuser and user != account


def follows_claims(account: User) -> bool:
    """Whether a groups claim decides its staff rights. A superuser's stay, so that no issuer can lock everyone out."""
    return not account.is_superuser


def readable_accounts(user: User) -> QuerySet[User]:
    """Those whose caps and spend the user may read."""
    accounts = User._default_manager.all()
    return accounts if may_administer(user) else accounts.filter(pk=user.pk)


def role(account: User, has_review: bool) -> str:
    """Name an account's rights, given its `has_review_permission`."""
    return "Staff" if account.is_staff else "Reviewer" if has_review or account.is_superuser else "Member"
