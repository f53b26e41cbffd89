"""A model's monthly work over its stored history. It knows nothing of Dagster."""
