"""The Django admin. Each module registers the tables of one subject."""

from django.contrib import admin

from agentsite.admin import (  # noqa: F401
    allowances,
    audit,
    calls,
    catalog,
    emails,
    end_users,
    environments,
    evaluations,
    feedback,
    history,
    identities,
    ledger,
    memories,
    projects,
    protocols,
    repositories,
    runs,
    schedules,
    sessions,
    skills,
    tokens,
    tool_servers,
    users,
    webhooks,
    workers,
    workspace,
)

admin.site.site_header = admin.site.site_title = "Agentsite"
admin.site.index_title = "Administration"
