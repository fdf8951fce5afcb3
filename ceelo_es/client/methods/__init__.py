"""The methods of `Client`, with one class for each topic. All build on `base.BaseClient`."""
