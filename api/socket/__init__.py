"""/v1/socket: another way to the same commands, feed and streams. It adds no rule."""
