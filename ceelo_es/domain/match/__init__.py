"""The match aggregate: its commands, events and state, and the rules that connect them."""
