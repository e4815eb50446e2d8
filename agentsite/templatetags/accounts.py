"""What the pages say about signing in."""

from django import template

from agentsite import sign_in_links

register = template.Library()
register.filter("link_command", sign_in_links.command)
register.filter("may_reset_password", sign_in_links.may_reset_password)
