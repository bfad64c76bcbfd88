"""
### termscore: the semester run

Pulls each source, loads the campus folder, builds features, validates and scores each term that is due,
publishes the record, then retrains the models and publishes their output.
It is safe to run again at any time.

| Failed task | What it means | What to do |
|---|---|---|
| `pull` | A server failed or refused; the run did not begin | Try `termscore pull CAMPUS` |
| `load` | A file was refused; nothing changed | `termscore check CAMPUS` lists every problem |
| `build` to `publish_record` | Readers still see the last release | Read the task's log, and run again |
| `train_*`, `publish_models` | The record is published, model output is not | The same |
| `comments` | The record is published, comments' sentiment is not | The same |
| `finish` alone | A term is blocked; the rest are published | `scores.terms` gives the reason |
"""

import os
from datetime import timedelta

from airflow.sdk import DAG, Param, TriggerRule, task

from termscore.orchestration import tasks
from termscore.steps import STEPS

with DAG(
    "termscore_semester",
    doc_md=__doc__,
    schedule=None,
    max_active_runs=1,
    tags=["termscore"],
    default_args={"retry_delay": timedelta(seconds=30)},
    params={
        "campus": Param(
            os.environ.get("TERMSCORE_CAMPUS", ""), type="string", description="The campus folder."
        ),
        "restate": Param(None, type=["null", "string"], description="A published term to republish."),
        "reason": Param(None, type=["null", "string"], description="Why it is restated."),
    },
) as dag:
    wired = {
        step.name: task(task_id=step.name, queue=step.queue, retries=step.retries)(tasks.run_step)(step.name)
        for step in STEPS.values()
    }
    for step in STEPS.values():
        wired[step.name] << [wired[need] for need in step.needs]
    pull = task(task_id="pull", map_index_template="{{ task.op_kwargs.name }}")(tasks.pull)
    pull.expand(name=task(task_id="list_sources")(tasks.list_sources)()) >> wired[tasks.FIRST_STEP]
    # With no source to pull, `pull` is skipped.
    wired[tasks.FIRST_STEP].operator.trigger_rule = TriggerRule.NONE_FAILED
    list(wired.values()) >> task(task_id="finish", trigger_rule=TriggerRule.ALL_DONE)(tasks.finish_run)()
