"""The recurrent networks: small parts, and the recipes that put them together."""
