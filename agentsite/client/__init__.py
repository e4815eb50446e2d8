"""The commands that reach a site over HTTP. They need no home, no database and no Django."""
