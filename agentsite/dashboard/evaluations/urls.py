from typing import Any

from django.urls import include, path

from agentsite.dashboard.evaluations import adding, bisections, cases, report, results, starting, suites

of_suite = [
    path("", suites.show, name="suite"),
    path("rename/", suites.rename, name="suite_rename"),
    path("delete/", suites.delete, name="suite_delete"),
    path("import/", cases.import_file, name="suite_import"),
    path("new-case/", cases.new, name="suite_new_case"),
    path("add-case/", cases.add, name="suite_add_case"),
]

of_evaluation = [
    path("", report.show, name="evaluation"),
    path("cancel/", report.cancel, name="evaluation_cancel"),
    path("delete/", report.delete, name="evaluation_delete"),
    path("cases/<slug:case_id>/", results.show, name="evaluation_case"),
    path("cases/<slug:case_id>/bisect/", bisections.start, name="evaluation_bisect"),
]

urlpatterns = [
    path("suites/", suites.index, name="suites"),
    path("suites/<str:name>/", include(of_suite)),
    path("create-suite/", suites.create, name="suite_create"),
    path("add-to-suite/", adding.choose, name="add_to_suite"),
    path("add-to-suite/save/", adding.add, name="add_to_suite_save"),
    path("cases/<slug:case_id>/", cases.show, name="suite_case"),
    path("cases/<slug:case_id>/save/", cases.save, name="suite_case_save"),
    path("cases/<slug:case_id>/delete/", cases.delete, name="suite_case_delete"),
    path("evaluate/", starting.choose, name="evaluate"),
    path("evaluate/start/", starting.start, name="evaluation_start"),
    path("evaluations/<slug:evaluation_id>/", include(of_evaluation)),
    path("bisections/<slug:bisection_id>/", bisections.show, name="evaluation_bisection"),
    path("bisections/<slug:bisection_id>/cancel/", bisections.cancel, name="evaluation_bisection_cancel"),
]

websocket_urlpatterns: list[Any] = []
