"""Skills in the open SKILL.md format, from a workspace and from the site's library."""
