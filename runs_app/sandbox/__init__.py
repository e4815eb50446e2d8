"""Running a command on a checkout of a workspace, and taking back what it changed."""
