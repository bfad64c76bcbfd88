"""What the models are shown of each class. Columns go by name, so a model outlives a change of questionnaire."""
