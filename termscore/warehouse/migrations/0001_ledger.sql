-- What was delivered (raw), and what each run did with it (ledger).

create schema raw;

create table ledger.runs (
    run_id integer generated always as identity primary key,
    -- A scratch run builds aside, to compare, and publishes nothing.
    kind text not null check (kind in ('semester', 'demo', 'scratch')),
    status text not null default 'running'
    check (status in ('running', 'succeeded', 'blocked', 'refused', 'failed', 'abandoned')),
    started_at timestamptz not null default now(),
    finished_at timestamptz,
    campus text,
    as_of date,
    code_version text not null,
    settings jsonb,
    restated_term text,
    overridden_term text,
    overridden_by text,
    reason text,
    is_reported boolean not null default false
);

create table ledger.steps (
    run_id integer not null references ledger.runs,
    step text not null,
    status text not null check (status in ('running', 'succeeded', 'refused', 'failed')),
    started_at timestamptz not null default now(),
    finished_at timestamptz,
    error text,
    primary key (run_id, step)
);

create table ledger.notices (
    notice_id integer generated always as identity primary key,
    run_id integer not null references ledger.runs,
    message text not null
);

create table ledger.lease (
    is_only_row boolean primary key default true check (is_only_row),
    run_id integer not null
);

-- Called in every transaction that builds or publishes: the lease cannot move until that one ends.
create function ledger.hold_lease(holder integer) returns void language plpgsql as $$
begin
    perform from ledger.lease where run_id = holder for share;
    if not found and not exists (select from ledger.runs where run_id = holder and kind = 'scratch') then
        raise exception 'Run % was overtaken by a later run, and has stopped.', holder;
    end if;
end $$;

-- A load is one state of the campus folder.
create table ledger.loads (
    load_id integer generated always as identity primary key,
    run_id integer not null references ledger.runs,
    loaded_at timestamptz not null default now(),
    folder_hash text not null,
    notices text [] not null
);

create table ledger.files (
    load_id integer not null references ledger.loads,
    path text not null,
    sha256 text not null,
    count_rows integer,
    terms text [] not null,
    primary key (load_id, path)
);

-- A delivery is all of one term's input at one time: its questionnaire, roster and feedback.
create table ledger.deliveries (
    delivery_id integer generated always as identity primary key,
    run_id integer not null references ledger.runs,
    term text not null,
    content_hash text not null,
    -- Covers only what could change the record, so a new teacher's name leaves nothing pending.
    record_hash text not null,
    count_classes integer not null,
    count_answers bigint not null,
    has_final_student_feedback boolean not null,
    unique (term, content_hash)
);

create table ledger.loaded_terms (
    load_id integer not null references ledger.loads,
    term text not null,
    starts_on date not null,
    ends_on date not null,
    release_on date not null,
    delivery_id integer references ledger.deliveries,
    primary key (load_id, term)
);

-- An edition is all that decides a term's results: a delivery, a policy, and what is held back or excluded.
create table ledger.editions (
    edition_id integer generated always as identity primary key,
    term text not null,
    delivery_id integer not null references ledger.deliveries,
    policy jsonb not null,
    edition_hash text not null unique
);

-- The manifest. A term being restated has two rows, the published edition and the one that is due.
create table ledger.run_terms (
    run_id integer not null references ledger.runs,
    edition_id integer not null references ledger.editions,
    term text not null,
    term_index integer not null,
    starts_on date not null,
    ends_on date not null,
    release_on date not null,
    load_id integer not null references ledger.loads,
    state text not null check (state in ('upcoming', 'open', 'due', 'published', 'blocked', 'superseded')),
    is_pending boolean not null default false,
    needs_build boolean not null default true,
    blocked_because text,
    is_overridden boolean not null default false,
    primary key (run_id, edition_id)
);

-- All that dbt knows of a run: the one named in its connection, or else the latest.
create view ledger.manifest as
select
    run_terms.run_id,
    run_terms.edition_id,
    run_terms.term,
    run_terms.term_index,
    run_terms.starts_on,
    run_terms.ends_on,
    run_terms.state,
    run_terms.needs_build,
    editions.delivery_id,
    (editions.policy ->> 'min_responses')::integer as min_responses
from ledger.run_terms
inner join ledger.editions on run_terms.edition_id = editions.edition_id
where run_terms.run_id = (
    select coalesce(nullif(current_setting('termscore.run_id', true), '')::integer, max(manifests.run_id))
    from ledger.run_terms as manifests
    inner join ledger.runs on manifests.run_id = runs.run_id
    where runs.kind <> 'scratch'
);

create table ledger.validation_results (
    run_id integer not null references ledger.runs,
    term text,
    suite text not null,
    expectation text not null,
    subject text,
    severity text not null check (severity in ('warn', 'block')),
    success boolean not null,
    observed double precision,
    meaning text not null,
    advice text
);
create index on ledger.validation_results (run_id);

-- Teachers as the campus names them now. Names are no part of any record.
create table ledger.teachers (
    teacher text collate "C" primary key,
    name text
);

create table raw.items (
    delivery_id integer not null references ledger.deliveries,
    item_no smallint not null,
    item text collate "C" not null,
    dimension text collate "C" not null,
    low integer not null,
    high integer not null,
    best text not null check (best in ('high', 'low', 'middle')),
    text text,
    indicator text collate "C",
    part text collate "C",
    version text not null,
    primary key (delivery_id, item_no)
);

-- The large tables carry no foreign keys, which would be checked a row at a time.
create table raw.classes (
    delivery_id integer not null,
    class_no integer not null,
    section text collate "C" not null,
    teacher text collate "C" not null,
    course text collate "C" not null,
    series text collate "C" not null,
    department text collate "C" not null,
    enrolled integer,
    role text,
    also_listed_as text [],
    numbers jsonb,
    groups jsonb
);
create index on raw.classes using brin (delivery_id) with (pages_per_range = 16);

create table raw.teachers (
    delivery_id integer not null,
    teacher text collate "C" not null,
    experience_years double precision,
    education text,
    workload double precision,
    leadership text
);
create index on raw.teachers (delivery_id);

create table raw.counts (
    delivery_id integer not null,
    class_no integer not null,
    item_no smallint not null,
    rater text collate "C" not null,
    stage text collate "C" not null,
    not_applicable integer not null,
    counts integer [] not null
);
create index counts_by_delivery on raw.counts using brin (delivery_id) with (pages_per_range = 16);

-- No respondent, time or file order is kept. options[item_no] counts from 1; 0 is N/A, and null no answer.
create table raw.responses (
    delivery_id integer not null,
    class_no integer not null,
    rater text collate "C" not null,
    stage text collate "C" not null,
    options smallint [] not null
);
create index responses_by_delivery on raw.responses using brin (delivery_id) with (pages_per_range = 16);

-- Student items left as they were last shown, because the change would reveal a few students' answers.
create table raw.held_counts (
    edition_id integer not null references ledger.editions,
    class_no integer not null,
    item_no smallint not null,
    stage text collate "C" not null,
    not_applicable integer not null,
    counts integer [] not null,
    primary key (edition_id, class_no, item_no, stage)
);

-- Classes whose appeal was upheld. They keep their row, and their answers feed nothing.
create table raw.excluded_classes (
    edition_id integer not null references ledger.editions,
    class_no integer not null,
    primary key (edition_id, class_no)
);

create table ledger.appeals (
    appeal_id integer generated always as identity primary key,
    term text not null,
    section text collate "C" not null,
    teacher text collate "C" not null,
    release_id integer not null,
    lodged_by text not null,
    lodged_at timestamptz not null default now(),
    grounds text not null,
    status text not null default 'lodged' check (status in ('lodged', 'upheld', 'dismissed')),
    decided_by text,
    decided_at timestamptz,
    finding text
);
create unique index on ledger.appeals (term, section, teacher) where status <> 'dismissed';

-- Readers' generated passwords, which only the owner can read.
create table ledger.logins (
    login text primary key,
    password text not null,
    -- The one teacher or department whose rows this login may read.
    scope text collate "C"
);
