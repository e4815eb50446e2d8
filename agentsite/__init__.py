"""The site: settings, commands, the API, the dashboard and the admin."""
