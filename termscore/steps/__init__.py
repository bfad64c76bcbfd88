"""The steps of a semester run. This one table drives both the DAG and the command line."""

from dataclasses import dataclass

GPU_QUEUE = "gpu"


@dataclass(frozen=True)
class Step:
    name: str
    title: str
    function: str
    """`module:function`, imported when the step runs, and called with the Run."""
    needs: tuple[str, ...] = ()
    queue: str = "default"
    retries: int = 2
    warm_up: str | None = None
    """Named as `function` is. The command line calls it after the first step, while dbt leaves a core idle."""

    @property
    def has_own_process(self) -> bool:
        """CUDA cannot be used after a fork, and training's memory should end with it."""
        return self.queue == GPU_QUEUE


STEPS = {
    step.name: step
    for step in (
        Step("load", "Load the campus", "termscore.steps.load:load"),
        Step("build", "Build features", "termscore.steps.build:build", ("load",)),
        Step(
            "gate",
            "Validate",
            "termscore.steps.gate:gate",
            ("build",),
            warm_up="termscore.steps.gate:warm_up",
        ),
        Step("score", "Score", "termscore.steps.score:score", ("gate",)),
        Step("publish_record", "Publish the record", "termscore.steps.publish:publish_record", ("score",)),
        Step(
            "comments",
            "Read the comments",
            "termscore.comments.step:comments",
            ("publish_record",),
            queue=GPU_QUEUE,
        ),
        Step(
            "train_gru",
            "Train the GRU",
            "termscore.modelling.steps:train_gru",
            ("comments",),
            queue=GPU_QUEUE,
        ),
        Step(
            "train_forest",
            "Train the grey forest",
            "termscore.modelling.steps:train_forest",
            ("comments",),
            queue=GPU_QUEUE,
        ),
        Step(
            "publish_models",
            "Publish model output",
            "termscore.modelling.steps:publish_models",
            ("train_gru", "train_forest"),
        ),
    )
}
FIRST_STEP = next(iter(STEPS))
