import numpy as np
import pytest
from numpy import nan

from termscore_ml.methods.screening import screen


def test_oracle(oracles):
    means, expected = (
        oracles["screening"]["inputs"]["teacher_student_means"],
        oracles["screening"]["expected"],
    )
    found = screen(means, means, False)
    assert list(found.decision != "drop") == expected["kept_round1"]
    assert list(found.first_round == "recognised") == expected["recognised_by_all"]
    assert list(screen(means, means, False, strict=True).decision == "keep") == expected["recognised_by_all"]
    assert list(screen(means, means, True).decision == "keep") == expected["high_in_all_groups"]
    assert (found.bands == np.array(["low", "general", "high"])[expected["band_0low_1general_2high"]]).all()


@pytest.mark.parametrize(
    ("first", "second", "verdict", "decision"),
    [
        ([3.499, 3.499], [5, 5], "dropped", "drop"),
        ([3, 4], [3, 3], "disputed", "keep"),
        ([4, 4], [2.9, 5], "recognised", "review"),
        ([2, nan], [4, 4], "unknown", "review"),
        ([nan, nan], [4, 4], "unknown", "keep"),
        ([4, 4], [4, nan], "recognised", "review"),
        ([4, 4], [], "recognised", "review"),
    ],
)
def test_each_rule(first, second, verdict, decision):
    found = screen([first], [second], [False])
    assert (found.first_round[0], found.decision[0]) == (verdict, decision)
