"""Each part of the first paper's framework, against its worked example or the property that defines it."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from termscore_ml.network.bands import Bands, giou
from termscore_ml.network.batch import Batch, Shape
from termscore_ml.network.composite import Network
from termscore_ml.network.core import Recurrent, Score
from termscore_ml.network.heads import Final, Stages, grade_places
from termscore_ml.network.masks import DimensionMasks, TwoLayers
from termscore_ml.network.recipes import PAPER_PARTS, paper
from termscore_ml.network.rectangles import rectangles
from termscore_ml.network.regions import CausalConvolution, Regions, region_pool, suppress
from termscore_ml.network.synthesis import synthesised
from termscore_ml.network.training import train

TERMS, COLUMNS, LEVELS = 6, 4, 8
SHAPE = Shape(3, COLUMNS)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def random_batch(count=64, terms_known=TERMS):
    mask = (torch.arange(TERMS) < terms_known).float().expand(count, -1)
    return Batch(
        features=torch.randn(count, SHAPE.features),
        steps=torch.randn(count, TERMS, COLUMNS) * mask[..., None],
        mask=mask,
        past_levels=(3 + 2 * torch.rand(count, TERMS, LEVELS)).where(mask[..., None] > 0, torch.nan),
        age=torch.arange(TERMS, 0, -1) / 2 * mask,
        baseline=torch.full([count], 4.0),
        unit=torch.tensor(0.5),
        levels=3 + 2 * torch.rand(count, LEVELS),
        answers=torch.full([count], 20.0),
    )


def test_the_gru_cell_is_the_standard_one(oracles):
    case = oracles["gru_forward"]
    layer = Recurrent(3, 2).double()
    # PyTorch orders its gates r, z, candidate, and its z is the paper's 1 - z.
    for name, key in {"weight_ih_l0": "W", "weight_hh_l0": "U", "bias_ih_l0": "b"}.items():
        z, r, candidate = torch.tensor(case["inputs"][key], dtype=torch.float64)
        getattr(layer.cell, name).data = torch.cat([r, -z, candidate])
    layer.cell.bias_hh_l0.data.zero_()
    states = layer(torch.tensor([case["inputs"]["X"]], dtype=torch.float64), torch.ones(1, 4))
    np.testing.assert_allclose(states[0].detach(), case["expected"]["reset_after"], atol=1e-9)


def test_giou(oracles):
    pairs = torch.tensor(oracles["giou_1d"]["inputs"]["pred_lo_hi_true_lo_hi"], dtype=torch.float64)
    np.testing.assert_allclose(
        giou(pairs[:, :2], pairs[:, 2:]), oracles["giou_1d"]["expected"]["giou"], atol=1e-9
    )
    assert giou(torch.ones(2), torch.ones(2)) == 1


def test_the_best_band_under_giou_has_no_set_coverage(oracles):
    case, outcomes = oracles["giou_not_calibrated"], torch.special.ndtri(torch.linspace(1e-4, 1 - 1e-4, 4001))
    widths = torch.arange(0.5, 3, 0.01)
    for half, best in zip(case["inputs"]["h"], case["expected"]["best_w"], strict=True):
        scores = giou(
            torch.stack([-widths, widths], -1)[:, None], torch.stack([outcomes - half, outcomes + half], -1)
        )
        assert widths[scores.mean(dim=1).argmax()] == pytest.approx(best, abs=0.03)


def test_the_least_rectangle(oracles):
    case = oracles["min_bounding_rectangle"]
    found = rectangles(*torch.tensor(case["inputs"]["points"], dtype=torch.float64).T)
    wanted = [
        *case["expected"]["axis_box"],
        *(case["expected"][k] for k in ("area", "long_side", "short_side", "angle_rad")),
    ]
    np.testing.assert_allclose(found, wanted, atol=1e-9)


def test_rectangles_of_no_point_one_point_and_a_line():
    nan = torch.nan
    none, one, line = rectangles(
        torch.tensor([0, 0.5, 1]), torch.tensor([[nan] * 3, [nan, 0.2, nan], [0, 0.5, 1]])
    )
    assert none.tolist() == [0] * 8
    assert one.tolist() == pytest.approx([0.5, 0.2, 0.5, 0.2, 0, 0, 0, 0], abs=1e-6)
    assert line[4:].tolist() == pytest.approx([0, 2**0.5, 0, np.pi / 4], abs=1e-6)


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1)), min_size=2, max_size=6))
def test_the_least_rectangle_is_no_larger_than_the_upright_one(points):
    start, low, end, high, area, long, short, _ = rectangles(*torch.tensor(points, dtype=torch.float64).T)
    assert area <= (end - start) * (high - low) + 1e-4 and short <= long


def test_region_pooling(oracles):
    given_ = oracles["region_pool"]["inputs"]
    pooled = region_pool(
        torch.tensor(given_["x"])[None, :, None], *given_["region_half_open"], given_["bins"]
    )
    assert pooled.flatten().tolist() == oracles["region_pool"]["expected"]["pooled"]


def test_suppression_drops_regions_that_overlap_a_better_one():
    overlaps = torch.tensor([[1, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]).bool()
    assert suppress(torch.tensor([[2, 3, 1, -torch.inf]]), overlaps, 3).tolist() == [
        [False, True, True, False]
    ]


@pytest.mark.parametrize("part", ["convolution", "two layers"])
def test_a_later_term_leaves_earlier_outputs_alone(part):
    convolve, recur, batch = CausalConvolution(COLUMNS, 5), TwoLayers(COLUMNS, 5), random_batch()
    layer = convolve if part == "convolution" else lambda steps: recur(steps, batch.mask)
    changed = batch.steps + (torch.arange(TERMS) >= 3)[:, None]
    assert torch.equal(layer(changed)[:, :3], layer(batch.steps)[:, :3])
    assert not torch.allclose(layer(changed)[:, 3:], layer(batch.steps)[:, 3:])


def test_the_two_layers_gradients_match_finite_differences():
    layers, steps = TwoLayers(2, 3).double(), torch.randn(2, 3, 2, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda given_: layers(given_, torch.ones(2, 3)), steps)


@pytest.mark.parametrize("terms_known", [0, 1, 4])
def test_values_under_the_padding_change_nothing(terms_known):
    network, batch = paper(SHAPE), random_batch(terms_known=terms_known)
    for weights in network.parameters():
        weights.data.normal_(0, 0.3)
    noisy = batch._replace(steps=batch.steps + torch.randn_like(batch.steps) * (1 - batch.mask[..., None]))
    torch.testing.assert_close(network(noisy), network(batch), equal_nan=True)


def test_the_three_outputs():
    said = paper(SHAPE)(random_batch())
    for name in ("grade_probabilities", "grade_matching"):
        torch.testing.assert_close(said[name].sum(dim=1), torch.ones(64))
    assert {
        "feedback_te",
        "feedback_cs",
        "classroom",
        "extracurricular",
        "stage_grades",
        "band",
    } < said.keys()
    assert grade_places(torch.tensor([1.0, 1.5, 4.49, 4.5])).tolist() == [0, 1, 3, 4]


def test_every_part_has_weights_or_inputs_of_its_own():
    def size(without):
        return sum(weights.numel() for weights in paper(SHAPE, without).parameters())

    assert all(size([part]) < size([]) for part in PAPER_PARTS)


def test_a_mask_finds_the_planted_informative_term():
    batch = random_batch(2048)
    planted = torch.randint(TERMS, [2048])
    batch.steps[..., 0] = torch.nn.functional.one_hot(planted, TERMS) * 3.0
    batch.levels[:, 1] = batch.past_levels[torch.arange(2048), planted, 1]
    masks = DimensionMasks(8)
    network = Network(TwoLayers(COLUMNS, 8), {"masks": masks}, {})
    train(network, batch, 6, 3e-2)
    looked_at = masks.masks(network.encode(batch).states, batch)[..., 0].argmax(dim=1)
    assert (looked_at == planted).float().mean() > 0.9


def test_the_regions_find_a_planted_dip():
    batch = random_batch(2048)
    start, depth = torch.randint(TERMS - 1, [2048]), 1 + 2 * torch.rand(2048)
    is_dip = (torch.arange(TERMS) >= start[:, None]) & (torch.arange(TERMS) < start[:, None] + 2)
    batch.steps.mul_(0.05)[..., 0] -= is_dip * depth[:, None]
    batch.levels[:, 0] = 5 - depth / 2
    regions = Regions(COLUMNS, TERMS, 8)
    network = Network(Recurrent(COLUMNS, 1), {"regions": regions}, {"score": Score()})
    train(network, batch, 5, 2e-2)
    assert (4 + network(batch)["correction"] - batch.levels[:, 0]).abs().mean() < 0.06
    best = regions.spans[regions.candidates(batch)[1].argmax(dim=1)]
    # The convolution carries the dip two terms on.
    assert ((best[:, 0] <= start + 3) & (best[:, 1] > start)).float().mean() > 0.9


def test_the_final_head_reads_more_than_the_last_stage():
    final, batch, states = Final(5), random_batch(), torch.randn(64, TERMS, 5)
    other_history = torch.cat([torch.randn(64, TERMS - 1, 5), states[:, -1:]], dim=1)
    assert not torch.allclose(final(states, batch), final(other_history, batch))


def test_bands_and_stages_learn():
    batch = random_batch(2048)
    batch.levels[:, 0] = 4 + 0.4 * batch.steps[:, -1, 0].clamp(-2, 2)
    batch.past_levels[:, 1:, 0] = 4 + batch.steps[:, :-1, 1].sign()
    network = Network(Recurrent(COLUMNS, 8), {"final": Final(8)}, {"bands": Bands(), "stages": Stages(8)})
    train(network, batch, 16, 2e-2)
    said = network(batch)
    assert (
        (said["band"][:, 0] < batch.levels[:, 0]) & (batch.levels[:, 0] < said["band"][:, 1])
    ).float().mean() > 0.9
    assert (said["stage_grades"][:, :-1] - batch.past_levels[:, 1:, 0]).abs().mean() < 0.5


def test_the_gan_evens_out_the_grades_and_copies_no_row():
    real = random_batch(512)
    made = synthesised(real, 300)
    shares = grade_places(made.levels[:, 0]).bincount(minlength=5)[2:] / 300
    assert shares.min() > 0.25
    assert torch.cdist(made.steps.flatten(1), real.steps.flatten(1)).min() > 0.5
