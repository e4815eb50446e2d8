"""Accounts, credentials, sign-in and rate limits."""
