"""Joins the models to the warehouse: reads their input, keeps them, and publishes what they say."""
