-- What was pulled from servers, and written comments. Texts stay outside the hashes, so they can be purged.

create schema sources;
create schema comments;
create schema review;

-- The latest non-empty pull of each survey and term, mapped and de-identified, as Parquet.
create table sources.pulls (
    source text not null,
    survey text not null,
    term text not null,
    kind text not null,
    pulled_at timestamptz not null default now(),
    answers bytea not null,
    -- Redacted, and apart from the answers that came with them.
    comments bytea,
    notices text [] not null,
    primary key (source, survey, term)
);

create table comments.terms (
    term text primary key,
    loaded_hash text,
    is_frozen boolean not null default false,
    needs_release boolean not null default false,
    purged_at timestamptz
);

-- As the campus folder has them now, redacted.
create table comments.loaded (
    term text not null,
    section text collate "C" not null,
    teacher text collate "C" not null,
    rater text not null,
    stage text not null,
    comment text not null
);
create index on comments.loaded (term);

-- As they stood when their term was published or restated.
create table comments.frozen (
    like comments.loaded,
    -- Whether its group has min_responses comments, or is not of students.
    is_enough boolean not null default false,
    sentiment smallint,
    theme text
);
create index on comments.frozen (term, section, teacher);

-- All that a reviewer can read.
create view review.comments with (security_barrier) as
select
    frozen.term, frozen.section, frozen.teacher, classes.course, classes.department,
    frozen.rater, frozen.stage, frozen.comment, frozen.sentiment, frozen.theme
from comments.frozen
inner join ledger.current_records as records on frozen.term = records.term
inner join release.class_scores as classes
    on records.release_id = classes.release_id and frozen.teacher = classes.teacher and frozen.section = classes.section
where frozen.is_enough or (frozen.stage = 'final' and not classes.is_hidden);

create table release.comment_counts (
    release_id integer not null,
    section text collate "C" not null,
    teacher text collate "C" not null,
    rater text not null,
    stage text not null,
    -- Null on the row for all themes together.
    theme text,
    comments integer not null,
    positive integer not null,
    neutral integer not null,
    negative integer not null,
    sentiment double precision not null
);
create index on release.comment_counts (release_id, teacher);
call ledger.protect('release.comment_counts');

create view scores.comment_results as
select
    shown.term, counts.section, counts.teacher, classes.department, counts.rater, counts.stage, counts.theme,
    counts.comments, counts.positive, counts.neutral, counts.negative, counts.sentiment,
    shown.details ->> 'sentiment_model' as model,
    shown.release_id as release
from ledger.current_releases as shown
inner join release.comment_counts as counts on shown.release_id = counts.release_id
inner join ledger.current_records as records on shown.term = records.term
inner join release.class_scores as classes
    on records.release_id = classes.release_id and counts.teacher = classes.teacher and counts.section = classes.section
where shown.kind = 'comments' and not classes.is_excluded;

create view scores.classroom_feedback as
select
    classes.term, classes.section, classes.teacher, classes.department, classes.responses,
    classes.cf, classes.cf_low, classes.cf_high,
    written.comments, written.positive, written.neutral, written.negative, written.sentiment,
    classes.release
from scores.class_scores as classes
left join scores.comment_results as written
    on
        (classes.term, classes.section, classes.teacher) = (written.term, written.section, written.teacher)
        and (written.rater, written.stage) = ('student', 'final') and written.theme is null;
