"""Pure methods and models: arrays and frames in, results out."""
