"""A feed's pages: read back from its projection, or made as the news comes."""
