"""Webhooks, which send the log's events to URLs that whoever runs the server has chosen."""
