"""Reliability on real responses."""

import pandas as pd
import pytest

from tests.support.campus import small_campus


def test_cronbachs_alpha_of_the_turkiye_survey(workspace, reference_data, tmp_path):
    survey = pd.read_csv(reference_data / "responses" / "turkiye.csv")
    answers = survey.filter(regex="^Q")
    keys = pd.DataFrame({"term": "2020-spring", "section": survey["class"], "teacher": survey.instr})
    files = {
        "items.csv": "item,dimension,low,high\n" + "\n".join(f"{item},TE,1,5" for item in answers),
        "sections/all.csv": keys.drop_duplicates().assign(course="C", department="D").to_csv(index=False),
        "responses/all.csv": keys.assign(rater="student").join(answers).to_csv(index=False),
    }
    workspace.publish(small_campus(tmp_path, files))
    alpha = workspace.view("reliability", "statistic").loc["cronbach_alpha"]
    assert alpha.value == pytest.approx(28 / 27 * (1 - answers.var().sum() / answers.sum(axis=1).var()))
    assert alpha.count_rows == len(survey)
