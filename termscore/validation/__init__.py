"""The gate's figures, and the Great Expectations suites that judge them."""
