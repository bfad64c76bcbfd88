"""Which parts make which network."""

from collections.abc import Callable, Collection

from torch import nn

from termscore_ml.network.batch import Shape
from termscore_ml.network.composite import Network
from termscore_ml.network.core import Features, LastState, Recurrent, Score

Recipe = Callable[[Shape], Network]
STATE_WIDTH = 16


def small(
    shape: Shape, cell: type[nn.RNN | nn.LSTM | nn.GRU] = nn.GRU, without: Collection[str] = ()
) -> Network:
    readers = {"sequence": LastState(STATE_WIDTH), "features": Features(shape.features)}
    return Network(
        Recurrent(shape.step_columns, STATE_WIDTH, cell),
        {name: reader for name, reader in readers.items() if name not in without},
        {"score": Score()},
    )


RECIPES: dict[str, Recipe] = {"gru": small}
