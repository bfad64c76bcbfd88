import numpy as np
from hypothesis import strategies as st


@st.composite
def rating_tables(draw, min_rows, min_columns):
    shape = draw(st.integers(min_rows, 12)), draw(st.integers(min_columns, 6))
    return np.random.default_rng(draw(st.integers(0, 10_000))).uniform(1, 5, shape)
