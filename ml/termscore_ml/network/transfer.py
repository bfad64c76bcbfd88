"""Transfer learning: a network that starts from another campus's."""

from termscore_ml.examples import Examples
from termscore_ml.network.core import Score
from termscore_ml.network.model import RATE, NetworkModel
from termscore_ml.network.training import train
from termscore_ml.settings import ModelSettings

# On fewer rows a new head would learn less than the old one knows.
FEWEST_ROWS = 200
HEAD_EPOCHS = 2


class TransferredModel(NetworkModel):
    """A new head is trained on the frozen network, and then the whole of it slowly."""

    def __init__(self, settings: ModelSettings, start: bytes) -> None:
        super().__init__(settings)
        self.start = start

    def fit(self, examples: Examples) -> None:
        self.load(self.start)
        if len(examples) >= FEWEST_ROWS:
            self.fit_head(examples)
            self.update(examples)

    def fit_head(self, examples: Examples) -> None:
        head = self.network.heads["score"]
        head.load_state_dict(Score().state_dict())
        self.network.requires_grad_(False)
        head.requires_grad_(True)
        with self._seeded():
            train(self.network, self.batch(examples), HEAD_EPOCHS, 5 * RATE)
        self.network.requires_grad_(True)
