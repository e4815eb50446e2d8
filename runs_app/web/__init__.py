"""Requests to addresses that users and models choose."""
