"""The record: sessions, turns, messages, snapshots and events."""
