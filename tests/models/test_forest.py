import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

from termscore_ml.forest.base import mtry
from termscore_ml.forest.literal import LiteralGreyForestClassifier, LiteralGreyForestRegressor
from termscore_ml.forest.shared import GreyForestClassifier, GreyForestRegressor


def curved(count, seed=0):
    random = np.random.default_rng(seed)
    table = random.uniform(1, 5, (count, 6)).astype(np.float32)
    return table, table[:, 0] * np.sin(table[:, 1]) + table[:, 2] + random.normal(0, 0.3, count)


@parametrize_with_checks([GreyForestRegressor(n_estimators=5), GreyForestClassifier(n_estimators=5)])
def test_it_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


def test_mtry(oracles):
    assert (
        list(map(mtry, oracles["mtry"]["inputs"]["M"])) == oracles["mtry"]["expected"]["floor_log2_M_plus_1"]
    )


def test_with_all_history_similar_the_literal_recipe_is_a_plain_forest():
    (table, outcome), queries = curved(200), curved(3, seed=1)[0]
    literal = LiteralGreyForestRegressor(200, n_estimators=8, random_state=0).fit(table, outcome)
    plain = RandomForestRegressor(8, max_features=mtry(6), random_state=0).fit(table, outcome)
    np.testing.assert_allclose(literal.predict(queries), plain.predict(queries))


def test_similar_rows_hold_the_query_itself_and_ignore_a_columns_unit():
    table, outcome = curved(200)
    scale = np.array([1, 64, 1, 1, 0.25, 1], np.float32)
    plain, scaled = (LiteralGreyForestRegressor(20).fit(rows, outcome) for rows in (table, table * scale))
    assert 7 in plain.similar_rows(table[7])
    np.testing.assert_array_equal(plain.similar_rows(table[7]), scaled.similar_rows(table[7] * scale))


@pytest.mark.parametrize("weighting", ["entropy", "relation", "relevance"])
def test_shared_forests_are_as_accurate_as_the_literal_recipe(weighting):
    (table, outcome), (queries, truth) = curved(6000), curved(25, seed=1)
    shared = GreyForestRegressor(n_estimators=10, weighting=weighting, random_state=0).fit(table, outcome)
    literal = LiteralGreyForestRegressor(500, 10, random_state=0).fit(table, outcome)
    assert len(shared.forests_) > 1
    errors = [np.sqrt(np.mean((model.predict(queries) - truth) ** 2)) for model in (shared, literal)]
    assert errors[0] < 1.1 * errors[1]
    np.testing.assert_allclose(shared.predict(queries[::-3]), shared.predict(queries)[::-3])


@pytest.mark.parametrize(
    "forest", [GreyForestClassifier(n_estimators=8), LiteralGreyForestClassifier(400, 8)]
)
def test_the_classifiers_vote_by_probability(forest):
    (table, outcome), (queries, truth) = curved(4500), curved(25, seed=1)
    names = np.array(["low", "middle", "high"])
    forest.set_params(random_state=0).fit(table, names[np.digitize(outcome, [1.5, 4])])
    np.testing.assert_allclose(forest.predict_proba(queries).sum(axis=1), 1)
    assert forest.score(queries, names[np.digitize(truth, [1.5, 4])]) >= 0.75


def test_one_row_gives_its_own_target_and_gaps_take_the_median():
    assert GreyForestRegressor().fit([[1.0, np.nan]], [4.2]).predict([[np.nan, 3.0]]) == pytest.approx([4.2])
