"""Live updates. One broadcaster serves the match stream, the long poll and the socket."""
