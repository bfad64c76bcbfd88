-- Trained models, the verdict on them, and their released output.

-- What one training job made of one task. A job that was skipped has a reason and no weights.
create table ledger.models (
    model_id integer generated always as identity primary key,
    run_id integer not null references ledger.runs,
    task text not null check (task in ('forecast', 'assessment')),
    model text not null,
    -- Of the editions, settings and code: a job that finds its own hash here has nothing to do.
    inputs_hash text not null,
    settings jsonb not null,
    code_version text not null,
    skipped_because text,
    trained_through text,
    data_hash text,
    count_classes integer,
    count_updates integer,
    device text,
    seconds double precision,
    sha256 text,
    weights bytea,
    -- Parquet: predictions for the held-out and the coming terms.
    predictions bytea,
    predictions_sha256 text,
    unique (task, model, inputs_hash)
);

-- Networks from other campuses, to start from.
create table ledger.imported_models (
    name text primary key,
    imported_at timestamptz not null default now(),
    network text not null,
    sha256 text not null,
    weights bytea not null
);

create table ledger.model_verdicts (
    run_id integer not null references ledger.runs,
    task text not null,
    model text not null,
    inputs_hash text not null,
    model_id integer references ledger.models,
    model_version text,
    is_chosen boolean not null,
    reason text,
    card jsonb,
    primary key (run_id, task, model)
);

create table release.forecasts (
    release_id integer not null,
    section text collate "C" not null,
    teacher text collate "C" not null,
    course text collate "C" not null,
    department text collate "C" not null,
    model text not null,
    predicted double precision not null,
    low double precision not null,
    high double precision not null,
    is_chosen boolean not null,
    model_version text not null,
    outputs jsonb
);
create index on release.forecasts (release_id, teacher);
call ledger.protect('release.forecasts');

create table release.assessments (
    release_id integer not null,
    section text collate "C" not null,
    teacher text collate "C" not null,
    course text collate "C" not null,
    department text collate "C" not null,
    model text not null,
    predicted double precision not null,
    grade smallint not null,
    is_chosen boolean not null,
    model_version text not null,
    outputs jsonb
);
create index on release.assessments (release_id, teacher);
call ledger.protect('release.assessments');

-- Released with `steady`. A flag on a teacher has no section.
create table release.model_flags (
    release_id integer not null,
    section text collate "C",
    teacher text collate "C" not null,
    department text collate "C" not null,
    flag text not null,
    size double precision not null
);
create index on release.model_flags (release_id, teacher);
call ledger.protect('release.model_flags');

create view scores.forecasts as
select
    shown.term,
    forecasts.section,
    forecasts.teacher,
    forecasts.course,
    forecasts.department,
    forecasts.model,
    forecasts.predicted,
    forecasts.low,
    forecasts.high,
    forecasts.is_chosen,
    forecasts.model_version,
    forecasts.outputs,
    shown.release_id as release
from ledger.current_releases as shown
inner join release.forecasts on shown.release_id = forecasts.release_id
where shown.kind = 'forecast';

-- These two are matched on the edition, so that a restated record never shows output made from its old answers.
create view scores.assessments as
select
    shown.term,
    assessments.section,
    assessments.teacher,
    assessments.course,
    assessments.department,
    assessments.model,
    assessments.predicted,
    assessments.grade,
    assessments.is_chosen,
    assessments.model_version,
    assessments.outputs,
    shown.release_id as release
from ledger.current_releases as shown
inner join ledger.current_records as records on shown.edition_id = records.edition_id
inner join release.assessments on shown.release_id = assessments.release_id
where shown.kind = 'assessment';

create view scores.model_flags as
select
    shown.term,
    model_flags.section,
    model_flags.teacher,
    model_flags.department,
    model_flags.flag,
    model_flags.size,
    shown.release_id as release
from ledger.current_releases as shown
inner join ledger.current_records as records on shown.edition_id = records.edition_id
inner join release.model_flags on shown.release_id = model_flags.release_id
where shown.kind = 'steady';

create view scores.model_runs as
select
    verdicts.run_id,
    verdicts.task,
    verdicts.model,
    verdicts.model_version,
    case when models.skipped_because is null then 'ready' else 'skipped' end as status,
    verdicts.is_chosen,
    verdicts.reason,
    (verdicts.card #>> '{overall,classes}')::integer as held_out_classes,
    (verdicts.card #>> '{overall,rmse}')::double precision as rmse,
    (verdicts.card #>> '{overall,bias}')::double precision as bias,
    (verdicts.card #>> '{overall,accuracy}')::double precision as accuracy,
    models.trained_through,
    models.count_classes as training_classes,
    models.count_updates,
    models.data_hash,
    models.sha256,
    (models.settings ->> 'seed')::integer as seed,
    models.settings,
    models.device,
    models.seconds,
    verdicts.card
from ledger.model_verdicts as verdicts
left join ledger.models on verdicts.model_id = models.model_id;
