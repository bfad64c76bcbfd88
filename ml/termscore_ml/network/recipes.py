"""Which parts make which network."""

from collections.abc import Callable, Collection

from torch import nn

from termscore_ml.features.sequences import TERMS_REMEMBERED
from termscore_ml.network.bands import Bands
from termscore_ml.network.batch import Shape
from termscore_ml.network.composite import Network, Part, Reader
from termscore_ml.network.core import Features, LastState, Recurrent, Score
from termscore_ml.network.heads import Final, Grades, Stages, TeachingParts
from termscore_ml.network.masks import DimensionMasks, TwoLayers
from termscore_ml.network.rectangles import Rectangles
from termscore_ml.network.regions import Regions

Recipe = Callable[[Shape], Network]
WIDTH = 16
PAPER_PARTS = (
    *("two_layers", "masks", "regions", "rectangles", "final"),
    *("stages", "grades", "bands", "thresholds", "teaching_parts", "features"),
)


def small(shape: Shape, cell: type[nn.RNN | nn.LSTM | nn.GRU] = nn.GRU) -> Network:
    readers = {"sequence": LastState(WIDTH), "features": Features(shape.features)}
    return Network(Recurrent(shape.step_columns, WIDTH, cell), readers, {"score": Score()})


def paper(shape: Shape, without: Collection[str] = ()) -> Network:
    """The whole framework, less any of PAPER_PARTS."""
    encoder = Recurrent if "two_layers" in without else TwoLayers
    readers: dict[str, Reader] = {
        "sequence": LastState(WIDTH),
        "features": Features(shape.features),
        "masks": DimensionMasks(WIDTH),
        "regions": Regions(shape.step_columns, TERMS_REMEMBERED, WIDTH // 2),
        "rectangles": Rectangles(),
        "final": Final(WIDTH),
    }
    heads: dict[str, Part] = {
        "score": Score(),
        "stages": Stages(WIDTH),
        "grades": Grades(),
        "bands": Bands(()) if "thresholds" in without else Bands(),
        "teaching_parts": TeachingParts(),
    }
    return Network(
        encoder(shape.step_columns, WIDTH),
        {name: reader for name, reader in readers.items() if name not in without},
        {name: head for name, head in heads.items() if name not in without},
    )


RECIPES: dict[str, Recipe] = {"gru": small, "paper": paper}
