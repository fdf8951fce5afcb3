"""The checks that anyone can run on the log. None of them needs a store or a secret."""
