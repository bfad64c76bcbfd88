"""
### termscore: the semester run

Pulls each source, loads the campus folder, builds features, validates and scores each term that is due,
publishes the record, then retrains the models and publishes their output. `termscore_calendar` triggers it.
It is safe to run again at any time: trigger a new run, and do not clear an old one.

| First failed task | What it means | What to do |
|---|---|---|
| `pull` | A server failed or refused; the run did not begin | Try `termscore pull CAMPUS` |
| `load` | A file was refused; nothing changed | `termscore check CAMPUS` lists every problem |
| `build`, `gate`, `score` | Readers still see the last release | Read the task's log, and run again |
| `approve` | Nobody answered in time; nothing is published | Run again, and tell the approvers |
| `publish_record` | The record was rejected, or the database failed | Read the task's log |
| `find_gpu_worker` | The record is published, and no worker serves `gpu` | Start one, and run again |
| `comments` to `publish_models` | The record is published, model output is not | Read the log, and run again |
| `finish` alone | A term is blocked; the rest are published | `termscore status` gives the reason |
"""

from airflow.sdk import DAG, TriggerRule, task

from termscore.orchestration import tasks, wiring
from termscore.steps import STEPS

with DAG(
    "termscore_semester",
    doc_md=__doc__,
    schedule=None,
    max_active_runs=1,
    tags=["termscore"],
    default_args=wiring.TASK_DEFAULTS,
    params={
        "campus": wiring.campus_param(),
        "term": wiring.optional_text("Publish no term after this one."),
        "restate": wiring.optional_text("A published term to republish."),
        "override": wiring.optional_text("A term to publish although the gate blocks it."),
        "by": wiring.optional_text("Who answers for the override."),
        "reason": wiring.optional_text("Why the term is restated or overridden."),
    },
) as dag:
    # `pull` is skipped where there is no source, and so is one of the two ways to train.
    after_skips = {
        tasks.FIRST_STEP: TriggerRule.NONE_FAILED,
        "publish_models": TriggerRule.NONE_FAILED_MIN_ONE_SUCCESS,
    }
    wired = {
        name: task(
            task_id=name,
            queue=step.queue,
            retries=step.retries,
            trigger_rule=after_skips.get(name, TriggerRule.ALL_SUCCESS),
        )(tasks.run_step)(name)
        for name, step in STEPS.items()
    }
    for name, step in STEPS.items():
        wired[name] << [wired[need] for need in step.needs]

    pull = task(task_id="pull", map_index_template="{{ task.op_kwargs.name }}")(tasks.pull)
    pull.expand(name=task(tasks.list_sources)()) >> wired[tasks.FIRST_STEP]
    wired["score"] >> task(retries=0)(tasks.approve)() >> wired["publish_record"]

    on_cpu = task(task_id=tasks.ON_CPU)(tasks.run_gpu_steps_here)()
    wired["publish_record"] >> task.branch(tasks.find_gpu_worker)() >> [wired[tasks.GPU_STEPS[0]], on_cpu]
    on_cpu >> wired["publish_models"]

    # It fails whenever anything before it did, so one notice covers the run.
    finish = task(task_id="finish", trigger_rule=TriggerRule.ALL_DONE, on_failure_callback=wiring.notifiers())
    list(wired.values()) >> finish(tasks.finish_run)()
