"""The site: settings, commands, and the three doors of API, dashboard and admin."""
