"""The transparency log: Merkle tree, signed checkpoints, policies and witnesses."""
