from typing import Any

from django.contrib.auth.views import LogoutView
from django.urls import include, path, re_path

from agentsite.dashboard.branches import urls as branches
from agentsite.dashboard.evaluations import urls as evaluations
from agentsite.dashboard.live.consumers import ListFeed, SessionFeed
from agentsite.dashboard.settings_pages import skills
from agentsite.dashboard.views import account, home, inputs, models, session

of_session: list[Any] = [
    path("", session.show, name="session"),
    path("earlier/<slug:snapshot_id>/", session.earlier, name="session_earlier"),
    path("later/<slug:snapshot_id>/<slug:leaf_id>/", session.later, name="session_later"),
    path("workspace/", include("agentsite.dashboard.workspace.urls")),
    path("", include("agentsite.dashboard.review.urls")),
    path("rules/", session.set_rules, name="session_rules"),
    path("compact/", inputs.compact, name="session_compact"),
    path("rename/", session.rename, name="session_rename"),
    path("setup/", session.set_up, name="session_setup"),
    path("rewind/", session.rewind, name="session_rewind"),
    path("branch/", session.follow_branch, name="session_branch"),
    path("fork/", session.fork, name="session_fork"),
    path("cancel/", inputs.cancel, name="session_cancel"),
    path("end/", session.end, name="session_end"),
    path("delete/", session.delete, name="session_delete"),
    path("send/", inputs.send, name="session_send"),
    path("resend/", inputs.resend, name="session_resend"),
]

of_models = [
    path("", models.index, name="models"),
    path("try/", models.try_key, name="model_try"),
    path("connect/", models.connect, name="model_connect"),
    path("<int:pk>/key/", models.replace_key, name="model_key"),
    path("download/", models.download, name="download"),
    path("download/progress/", models.follow_download, name="download_progress"),
    path("download/cancel/", models.cancel_download, name="download_cancel"),
]

urlpatterns = [
    path("", home.home, name="home"),
    path("start/", home.start, name="start"),
    path("sessions/<slug:session_id>/", include(of_session)),
    path("runs/<slug:run_id>/retry/", inputs.retry, name="run_retry"),
    path("runs/<slug:run_id>/withdraw/", inputs.withdraw, name="run_withdraw"),
    path("runs/<slug:run_id>/skill/", skills.draft, name="run_skill"),
    path("runs/<slug:run_id>/skill/draft/", skills.show_draft, name="run_skill_draft"),
    path("runs/<slug:run_id>/dismiss/", inputs.dismiss, name="run_dismiss"),
    path("", include(branches)),
    path("", include(evaluations)),
    path("", include("agentsite.dashboard.versions.urls")),
    path("", include("agentsite.dashboard.feedback.urls")),
    path("", include("agentsite.dashboard.teams.urls")),
    path("", include("agentsite.dashboard.audit.urls")),
    path("models/", include(of_models)),
    path("import/", home.restore, name="import"),
    path("", include("agentsite.dashboard.all_sessions.urls")),
    path("settings/", include("agentsite.dashboard.settings_pages.urls")),
    path("accounts/login/", account.SignInView.as_view(), name="login"),
    path("accounts/logout/", LogoutView.as_view(), name="logout"),
    path("accounts/profile/", account.show, name="account"),
    path("accounts/password/", account.PasswordView.as_view(), name="password"),
]

websocket_urlpatterns: list[Any] = [
    *branches.websocket_urlpatterns,
    *evaluations.websocket_urlpatterns,
    re_path(r"^ws/pages/sessions/$", ListFeed.as_asgi()),  # type: ignore[arg-type]
    re_path(r"^ws/pages/sessions/(?P<session_id>\w+)/$", SessionFeed.as_asgi()),  # type: ignore[arg-type]
]
