from django.urls import path

from agentsite.dashboard.all_sessions import decisions, inbox, overview, search

urlpatterns = [
    path("overview/", overview.show, name="overview"),
    path("overview/now/", overview.now, name="overview_now"),
    path("overview/period/", overview.period, name="overview_period"),
    path("overview/bulk/", overview.bulk, name="overview_bulk"),
    path("inbox/", inbox.show, name="inbox"),
    path("inbox/calls/", inbox.calls, name="inbox_calls"),
    path("inbox/count/", inbox.count, name="inbox_count"),
    path("calls/<slug:call_id>/decide/", decisions.decide, name="call_decide"),
    path("search/", search.show, name="search"),
    path("search/<slug:session_id>/", search.in_session, name="search_session"),
]
