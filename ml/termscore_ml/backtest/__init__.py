"""The papers' experiments, repeated by rolling origin on one campus."""
