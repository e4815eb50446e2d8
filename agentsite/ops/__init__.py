"""Monitoring, backups, system checks and schema updates."""
