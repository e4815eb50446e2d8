"""Which project a page is about.

A browser remembers the last choice, which all of its tabs share. So only a page that is being opened falls back on
it: whatever a page then links to, fetches or posts names the project itself, as `project`, empty for all of them.
"""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, QueryDict

from agentsite.dashboard.decorators import AuthenticatedRequest
from runs_app import access
from sessions_app.models import Project
from sessions_app.text import clean
from sessions_app.users import User

REMEMBERED = "agentsite_project"


def chosen(request: AuthenticatedRequest) -> Project | None:
    """Return the request's project, or None for all of them.

    That is the one that its form or its address names, or else, for a GET, the one that was last switched to.
    Raises PermissionDenied if it names one that is not open to the user.
    """
    for given in (request.POST, request.GET):
        if "project" in given:
            return named(request.user, given)
    if request.method == "POST" or not (remembered := request.session.get(REMEMBERED)):
        return None
    return access.readable_projects(request.user).filter(pk=remembered).first()


def pinned(request: AuthenticatedRequest) -> Project | None:
    """Return the `chosen` project, and write it into the request's query, from which the page makes its links."""
    project = chosen(request)
    if offered(request):
        query = request.GET.copy()
        query["project"] = project.name if project else ""
        request.GET = query  # type: ignore[assignment]
    return project


def named(user: User, query: QueryDict) -> Project | None:
    """Return the project that `project` names, or None if it is empty. Raises PermissionDenied."""
    if not (name := clean(query.get("project", ""))):
        return None
    if project := access.readable_projects(user).filter(name=name).first():
        return project
    raise PermissionDenied(f"You are not a member of the project “{name[:100]}”, or it no longer exists.")


def offered(request: AuthenticatedRequest) -> dict[int, str]:
    """Return the names of the user's projects by their ids. A request reads them once."""
    if (known := vars(request).get("_projects")) is None:
        known = vars(request)["_projects"] = dict(access.readable_projects(request.user).values_list("id", "name"))
    return known


def shown(request: AuthenticatedRequest, of_session: int) -> str:
    """Return the name for the navigation of any page, also of one where `project` is wrong or means something else.

    A session's pages stay in its project, `of_session`, while the browser remembers another.
    """
    if "project" in request.GET:
        return name if (name := request.GET.get("project", "")) in offered(request).values() else ""
    remembered = offered(request).get(request.session.get(REMEMBERED, 0), "")
    return remembered and offered(request).get(of_session, remembered)


def remember(request: HttpRequest, project: Project | None) -> None:
    request.session[REMEMBERED] = project.pk if project else 0
