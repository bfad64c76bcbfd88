-- Releases are append-only. Readers see one only through the latest event of its term and kind.

create schema release;
create schema scores;

-- A release that no event points to is a draft.
create table ledger.releases (
    release_id integer generated always as identity primary key,
    run_id integer not null references ledger.runs,
    term text not null,
    kind text not null,
    edition_id integer references ledger.editions,
    details jsonb not null,
    -- For each table in `release`: the columns hashed, the row count and the hash.
    contents jsonb,
    content_hash text
);

create table ledger.events (
    event_id integer primary key,
    run_id integer references ledger.runs,
    action text not null,
    term text not null,
    kind text not null,
    release_id integer references ledger.releases,
    reason text,
    actor text not null,
    happened_at timestamptz not null,
    hash text not null
);
create index on ledger.events (release_id);
create index on ledger.events (kind, term, event_id);

create view ledger.current_releases as
select
    events.term,
    events.kind,
    events.release_id,
    releases.edition_id,
    releases.run_id,
    releases.details,
    events.happened_at as published_at
from ledger.events
inner join ledger.releases on events.release_id = releases.release_id
where not exists (
    select from ledger.events as later
    where later.kind = events.kind and later.term = events.term and later.event_id > events.event_id
);

create view ledger.current_records as
select term, release_id, edition_id, run_id, details, published_at from ledger.current_releases
where kind = 'record';

-- A term's record, or until it has one, its interim results.
create view ledger.current_results as
select shown.term, shown.release_id, shown.edition_id
from ledger.current_releases as shown
where
    shown.kind = 'record'
    or (shown.kind = 'interim' and shown.term not in (select records.term from ledger.current_records as records));

create function ledger.refuse_change() returns trigger language plpgsql as $$
begin
    raise exception '%.% is append-only', tg_table_schema, tg_table_name;
end $$;

create function ledger.refuse_if_released() returns trigger language plpgsql as $$
begin
    if exists (select from changed where release_id in (select release_id from ledger.events)) then
        raise exception '%.% is append-only once released', tg_table_schema, tg_table_name;
    end if;
    return null;
end $$;

-- Call this for each new table in `release`.
create procedure ledger.protect(guarded regclass) language plpgsql as $$
begin
    execute format(
        'create trigger never_rewritten before update or truncate on %1$s
            for each statement execute function ledger.refuse_change();
        create trigger only_drafts_deleted after delete on %1$s referencing old table as changed
            for each statement execute function ledger.refuse_if_released()',
        guarded
    );
end $$;

create trigger never_rewritten before update or delete or truncate on ledger.events
for each statement execute function ledger.refuse_change();

create trigger only_drafts_changed after update on ledger.releases referencing old table as changed
for each statement execute function ledger.refuse_if_released();

create temporary table score_columns (
    responses integer not null,
    enrolled integer,
    response_rate double precision,
    is_reliable boolean not null,
    overall double precision,
    te double precision,
    ss double precision,
    cf double precision,
    cr double precision,
    cs double precision,
    tae double precision,
    grade smallint,
    overall_low double precision,
    overall_high double precision,
    te_low double precision,
    te_high double precision,
    ss_low double precision,
    ss_high double precision,
    cf_low double precision,
    cf_high double precision,
    cr_low double precision,
    cr_high double precision,
    tae_low double precision,
    tae_high double precision,
    student_score double precision,
    peer_score double precision,
    expert_score double precision,
    self_score double precision,
    missing_groups text,
    membership_1 double precision,
    membership_2 double precision,
    membership_3 double precision,
    membership_4 double precision,
    membership_5 double precision,
    fuzzy_grade smallint,
    grey_grade smallint,
    is_fuzzy_grade_tied boolean,
    is_grey_grade_tied boolean
) on commit drop;

-- Rows at any level name their class, teacher or department, and leave the other keys null.
create temporary table unit_columns (
    release_id integer not null,
    level text not null,
    section text collate "C",
    teacher text collate "C",
    department text collate "C"
) on commit drop;

create table release.class_scores (
    release_id integer not null,
    section text collate "C" not null,
    teacher text collate "C" not null,
    course text collate "C" not null,
    series text collate "C" not null,
    department text collate "C" not null,
    also_listed_as text [],
    is_hidden boolean not null,
    is_excluded boolean not null,
    like score_columns
);
create index on release.class_scores (release_id, teacher);
create index on release.class_scores (release_id, department);

create table release.teacher_scores (
    release_id integer not null,
    teacher text collate "C" not null,
    department text collate "C" not null,
    count_classes integer not null,
    count_visible_classes integer not null,
    count_excluded_classes integer not null,
    like score_columns
);
create index on release.teacher_scores (release_id, teacher);
create index on release.teacher_scores (release_id, department);

create table release.department_scores (
    release_id integer not null,
    department text collate "C" not null,
    count_classes integer not null,
    count_visible_classes integer not null,
    count_excluded_classes integer not null,
    like score_columns
);
create index on release.department_scores (release_id, department);

create table release.item_results (
    release_id integer not null,
    answers integer not null,
    mean double precision not null,
    interpolated_median double precision not null,
    dispersion double precision not null,
    percent_favourable double precision not null,
    not_applicable integer not null,
    n1 integer not null,
    n2 integer not null,
    n3 integer not null,
    n4 integer not null,
    n5 integer not null,
    section text collate "C" not null,
    teacher text collate "C" not null,
    rater text collate "C" not null,
    item text collate "C" not null,
    stage text collate "C" not null,
    distribution integer [] not null
);
create index on release.item_results (release_id, teacher);

create table release.items (
    release_id integer not null,
    item text collate "C" not null,
    version text not null,
    dimension text not null,
    indicator text,
    part text,
    low integer not null,
    high integer not null,
    best text not null,
    text text,
    is_answered boolean not null
);
create index on release.items (release_id);

create table release.response_rates (
    release_id integer not null,
    section text collate "C" not null,
    teacher text collate "C" not null,
    course text collate "C" not null,
    department text collate "C" not null,
    enrolled integer,
    responses integer not null,
    response_rate double precision
);
create index on release.response_rates (release_id);

create table release.breakdowns (
    like unit_columns,
    criteria text [] not null,
    raters text [] not null,
    answers integer [] not null,
    scores double precision [] not null,
    weights double precision [] not null,
    contributions double precision [] not null
);
create index on release.breakdowns (release_id, teacher);

-- Scores from one mid-term stage (part is null), or from one part of the final stage.
create table release.partial_scores (
    like unit_columns,
    stage text not null,
    part text,
    overall double precision,
    te double precision,
    ss double precision,
    cf double precision,
    cr double precision,
    tae double precision,
    tae_low double precision,
    tae_high double precision
);
create index on release.partial_scores (release_id, teacher);

create table release.indicator_scores (
    like unit_columns,
    indicator text not null,
    depth smallint not null,
    score double precision not null,
    score_low double precision not null,
    score_high double precision not null
);
create index on release.indicator_scores (release_id, teacher);

create table release.criteria (
    release_id integer not null,
    kind text not null,
    criterion text not null,
    weight double precision,
    grey_degree double precision
);
create index on release.criteria (release_id);

create table release.teacher_insights (
    release_id integer not null,
    teacher text collate "C" not null,
    department text collate "C" not null,
    standing double precision,
    rank integer,
    rank_best integer,
    rank_worst integer,
    rank_out_of integer,
    strengths text [],
    most_to_gain text [],
    trend_terms smallint not null,
    trend_status text not null,
    trend_growth double precision,
    trend_next double precision,
    is_trend_clipped boolean,
    is_trend_smooth boolean,
    trend_mape double precision,
    trend_spread_ratio double precision,
    trend_small_error_share double precision,
    trend_fit_level smallint,
    trend_error double precision,
    last_value_error double precision,
    mean_error double precision
);
create index on release.teacher_insights (release_id, teacher);

create table release.teacher_profiles (
    release_id integer not null,
    teacher text collate "C" not null,
    experience_years double precision,
    education text,
    workload double precision,
    leadership text
);
create index on release.teacher_profiles (release_id, teacher);

create table release.driver_models (
    release_id integer not null,
    dimension text,
    coefficient double precision,
    influence double precision,
    development double precision,
    count_equations integer,
    mape double precision,
    spread_ratio double precision,
    small_error_share double precision,
    fit_level smallint,
    note text
);
create index on release.driver_models (release_id);

create table release.norms (
    release_id integer not null,
    department text collate "C",
    measure text not null,
    count_classes integer not null,
    mean double precision not null,
    p10 double precision not null,
    p25 double precision not null,
    median double precision not null,
    p75 double precision not null,
    p90 double precision not null
);
create index on release.norms (release_id, department);

create table release.item_norms (
    release_id integer not null,
    department text collate "C",
    rater text not null,
    item text collate "C" not null,
    count_classes integer not null,
    answers bigint not null,
    mean double precision not null,
    percent_favourable double precision not null
);
create index on release.item_norms (release_id, department);

create table release.reliability (
    release_id integer not null,
    statistic text not null,
    raters text not null,
    value double precision,
    low double precision,
    high double precision,
    df integer,
    p_value double precision,
    count_rows integer not null,
    count_dropped integer,
    note text
);
create index on release.reliability (release_id);

create table release.steady (
    release_id integer not null,
    section text collate "C" not null,
    teacher text collate "C" not null,
    steady double precision not null,
    steady_low double precision not null,
    steady_high double precision not null,
    steady_source text not null
);
create index on release.steady (release_id, teacher);

do $$
declare guarded regclass;
begin
    for guarded in select oid from pg_class where relnamespace = 'release'::regnamespace and relkind = 'r' loop
        call ledger.protect(guarded);
    end loop;
end $$;

-- The published views. Change one only with `create or replace`, which spares the views that analysts build on it.

create procedure pg_temp.publish(view_name text, table_name text, pointers text) language plpgsql as $$
begin
    execute format(
        'create view scores.%I as select shown.term, %s, shown.release_id as release
        from ledger.%I as shown inner join release.%I as kept using (release_id)',
        view_name,
        (
            select string_agg(format('kept.%I', attname), ', ' order by attnum) from pg_attribute
            where attrelid = format('release.%I', table_name)::regclass and attnum > 1
        ),
        pointers,
        table_name
    );
end $$;

call pg_temp.publish('teacher_scores', 'teacher_scores', 'current_records');
call pg_temp.publish('department_scores', 'department_scores', 'current_records');
call pg_temp.publish('indicator_scores', 'indicator_scores', 'current_records');
call pg_temp.publish('criteria', 'criteria', 'current_records');
call pg_temp.publish('teacher_insights', 'teacher_insights', 'current_records');
call pg_temp.publish('driver_models', 'driver_models', 'current_records');
call pg_temp.publish('norms', 'norms', 'current_records');
call pg_temp.publish('item_norms', 'item_norms', 'current_records');
call pg_temp.publish('reliability', 'reliability', 'current_records');

create view scores.class_scores as
select
    shown.term,
    classes.section,
    classes.teacher,
    classes.course,
    classes.series,
    classes.department,
    classes.responses,
    classes.enrolled,
    classes.response_rate,
    classes.is_hidden,
    classes.is_reliable,
    classes.overall,
    classes.te,
    classes.ss,
    classes.cf,
    classes.cr,
    classes.cs,
    classes.tae,
    classes.grade,
    classes.overall_low,
    classes.overall_high,
    classes.te_low,
    classes.te_high,
    classes.ss_low,
    classes.ss_high,
    classes.cf_low,
    classes.cf_high,
    classes.cr_low,
    classes.cr_high,
    classes.tae_low,
    classes.tae_high,
    classes.student_score,
    classes.peer_score,
    classes.expert_score,
    classes.self_score,
    classes.missing_groups,
    classes.membership_1,
    classes.membership_2,
    classes.membership_3,
    classes.membership_4,
    classes.membership_5,
    classes.fuzzy_grade,
    classes.grey_grade,
    classes.is_fuzzy_grade_tied,
    classes.is_grey_grade_tied,
    steady.steady,
    steady.steady_low,
    steady.steady_high,
    steady.steady_source,
    classes.is_excluded,
    appeals.status as appeal,
    shown.release_id as release
from ledger.current_records as shown
inner join release.class_scores as classes on shown.release_id = classes.release_id
-- Matched on the edition, so that a restated record never shows the steady score of its old answers.
left join ledger.current_releases as modelled on modelled.kind = 'steady' and shown.edition_id = modelled.edition_id
left join release.steady
    on modelled.release_id = steady.release_id and classes.teacher = steady.teacher and classes.section = steady.section
left join ledger.appeals
    on
        (shown.term, classes.section, classes.teacher) = (appeals.term, appeals.section, appeals.teacher)
        and appeals.status <> 'dismissed';

create view scores.class_listings as
select
    shown.term,
    listing.code as section,
    classes.teacher,
    classes.section as scored_as,
    classes.department,
    classes.responses,
    classes.overall,
    classes.tae,
    classes.grade,
    shown.release_id as release
from ledger.current_records as shown
inner join release.class_scores as classes on shown.release_id = classes.release_id
cross join unnest(classes.section || classes.also_listed_as) as listing (code);

create view scores.item_results as
select
    shown.term,
    results.section,
    results.teacher,
    results.rater,
    results.item,
    results.stage,
    results.answers,
    results.not_applicable,
    results.mean,
    results.interpolated_median,
    results.dispersion,
    results.percent_favourable,
    results.n1,
    results.n2,
    results.n3,
    results.n4,
    results.n5,
    results.distribution,
    shown.release_id as release
from ledger.current_results as shown
inner join release.item_results as results on shown.release_id = results.release_id;

create view scores.response_rates as
select
    shown.term, rates.section, rates.teacher, rates.course, rates.department,
    rates.enrolled, rates.responses, rates.response_rate, shown.release_id as release
from ledger.current_results as shown
inner join release.response_rates as rates on shown.release_id = rates.release_id
union all
select term, section, teacher, course, department, enrolled, responses, response_rate, release
from scores.class_scores;

create view scores.score_breakdown as
select
    shown.term, kept.level, kept.section, kept.teacher, kept.department,
    line.criterion, line.rater, line.answers, line.score, line.weight, line.contribution,
    shown.release_id as release
from ledger.current_records as shown
inner join release.breakdowns as kept on shown.release_id = kept.release_id
cross join unnest(kept.criteria, kept.raters, kept.answers, kept.scores, kept.weights, kept.contributions)
    as line (criterion, rater, answers, score, weight, contribution);

create view scores.stage_scores as
select
    shown.term, kept.level, kept.section, kept.teacher, kept.department, kept.stage,
    kept.overall, kept.te, kept.ss, kept.cf, kept.cr, kept.tae, kept.tae_low, kept.tae_high,
    shown.release_id as release
from ledger.current_results as shown
inner join release.partial_scores as kept on shown.release_id = kept.release_id
where kept.part is null
union all
select term, 'class', section, teacher, department, 'final', overall, te, ss, cf, cr, tae, tae_low, tae_high, release
from scores.class_scores
union all
select term, 'teacher', null, teacher, department, 'final', overall, te, ss, cf, cr, tae, tae_low, tae_high, release
from scores.teacher_scores
union all
select term, 'department', null, null, department, 'final', overall, te, ss, cf, cr, tae, tae_low, tae_high, release
from scores.department_scores;

create view scores.part_scores as
select
    shown.term, kept.level, kept.section, kept.teacher, kept.department, kept.part,
    kept.te, kept.ss, kept.cf, kept.cr, kept.tae, kept.tae_low, kept.tae_high, shown.release_id as release
from ledger.current_records as shown
inner join release.partial_scores as kept on shown.release_id = kept.release_id
where kept.part is not null;

create view scores.teacher_profiles as
select
    scored.term, scored.teacher, scored.department,
    profiles.experience_years, profiles.education, profiles.workload, profiles.leadership,
    scored.student_score, scored.expert_score, scored.tae, scored.release
from scores.teacher_scores as scored
inner join release.teacher_profiles as profiles on scored.release = profiles.release_id and scored.teacher = profiles.teacher;

create view scores.terms as
select distinct on (manifest.term_index)
    manifest.term,
    manifest.term_index,
    manifest.starts_on,
    manifest.ends_on,
    manifest.release_on,
    case
        when records.term is not null then 'published'
        when manifest.state = 'due' then 'open'
        else manifest.state
    end as state,
    bool_or(manifest.is_pending and manifest.state <> 'superseded') over of_term as is_pending,
    max(manifest.blocked_because) over of_term as blocked_because,
    records.release_id as release
from ledger.run_terms as manifest
left join ledger.current_records as records on manifest.term = records.term
where manifest.run_id = (
    select max(manifests.run_id) from ledger.run_terms as manifests
    inner join ledger.runs on manifests.run_id = runs.run_id
    where runs.kind <> 'scratch'
)
window of_term as (partition by manifest.term)
order by manifest.term_index, manifest.edition_id is not distinct from records.edition_id desc;

create view scores.items as
select
    terms.term,
    items.item,
    items.version,
    items.dimension,
    items.indicator,
    items.part,
    items.low,
    items.high,
    items.best,
    items.text,
    items.is_answered,
    items.is_answered and exists (
        select from release.items as earlier
        where
            earlier.release_id = terms.previous_release_id
            and (earlier.item, earlier.version) = (items.item, items.version)
            and earlier.is_answered
    ) as is_comparable,
    terms.release_id as release
from (
    select shown.term, shown.release_id, lag(shown.release_id) over (order by calendar.term_index) as previous_release_id
    from ledger.current_results as shown
    inner join scores.terms as calendar on shown.term = calendar.term
) as terms
inner join release.items on terms.release_id = items.release_id;

create view scores.releases as
select
    releases.release_id as release,
    releases.term,
    releases.kind,
    releases.release_id in (select shown.release_id from ledger.current_releases as shown) as is_current,
    events.action,
    events.reason,
    events.actor,
    events.happened_at as published_at,
    releases.run_id,
    runs.code_version,
    deliveries.delivery_id,
    deliveries.content_hash as delivery_hash,
    editions.policy,
    releases.content_hash,
    events.hash as chain_hash
from ledger.releases
inner join ledger.events
    on events.event_id = (select min(first.event_id) from ledger.events as first where first.release_id = releases.release_id)
inner join ledger.runs on releases.run_id = runs.run_id
left join ledger.editions on releases.edition_id = editions.edition_id
left join ledger.deliveries on editions.delivery_id = deliveries.delivery_id
where releases.kind <> 'report';

create view scores.validation_results as
select
    results.run_id,
    runs.started_at as validated_at,
    results.term,
    results.suite,
    results.expectation,
    results.subject,
    results.severity,
    results.success,
    results.observed,
    results.meaning,
    results.advice
from ledger.validation_results as results
inner join ledger.runs on results.run_id = runs.run_id;
