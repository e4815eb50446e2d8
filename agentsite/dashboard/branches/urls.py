from typing import Any

from django.urls import path, re_path

from agentsite.dashboard.branches.consumers import ComparisonFeed, ReplayFeed
from agentsite.dashboard.branches.views import comparisons, tree, turns

urlpatterns = [
    path("sessions/<slug:session_id>/tree/", tree.show, name="tree"),
    path("sessions/<slug:session_id>/tree/rewind/", tree.rewind, name="tree_rewind"),
    path("sessions/<slug:session_id>/compare/", comparisons.compare, name="compare"),
    path("sessions/<slug:session_id>/compare/start/", comparisons.start_comparison, name="compare_start"),
    path("comparisons/<slug:comparison_id>/", comparisons.comparison, name="comparison"),
    path("comparisons/<slug:comparison_id>/winner/<slug:run_id>/", comparisons.choose_winner, name="comparison_winner"),
    path("runs/<slug:run_id>/replay/", comparisons.replay, name="replay"),
    path("runs/<slug:run_id>/replay/start/", comparisons.start_replay, name="replay_start"),
    path("replays/<slug:run_id>/", comparisons.replayed, name="replayed"),
    path("replays/<slug:run_id>/cancel/", comparisons.cancel_replay, name="replay_cancel"),
    path("turns/<slug:turn_id>/", turns.show, name="inspect"),
    path("turns/<slug:turn_id>/timeline/", turns.progress, name="inspect_timeline"),
    path("turns/<slug:turn_id>/request.json", turns.as_json, name="inspect_json"),
]

websocket_urlpatterns: list[Any] = [
    re_path(r"^ws/pages/comparisons/(?P<subject>\w+)/$", ComparisonFeed.as_asgi()),  # type: ignore[arg-type]
    re_path(r"^ws/pages/replays/(?P<subject>\w+)/$", ReplayFeed.as_asgi()),  # type: ignore[arg-type]
]
