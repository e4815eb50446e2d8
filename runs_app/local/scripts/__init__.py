"""Programs run as child processes. They need the `local` extra, and import nothing from the project."""
