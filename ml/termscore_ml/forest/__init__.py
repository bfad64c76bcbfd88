"""The second paper's forest, grown on similar samples picked by grey projection, as scikit-learn estimators."""
