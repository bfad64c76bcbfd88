-- What readers need beyond the scores: dimensions, the auditors' history, and one teacher's or department's rows.

create schema audit;
create schema one_teacher;
create schema one_department;

-- A run's audit report is a release like any other, so the chain covers it.
create table release.reports (
    release_id integer not null,
    format text not null,
    content text not null
);
create index on release.reports (release_id);
call ledger.protect('release.reports');

-- Every class that a fact can name: those of the current releases, and those that are still to come.
create view ledger.known_classes as
select terms.term, terms.term_index, classes.teacher, classes.course, classes.series, classes.department
from (
    select term, edition_id from ledger.current_releases
    union
    select term, edition_id from ledger.manifest where state in ('upcoming', 'open')
) as shown
inner join scores.terms on shown.term = terms.term
inner join ledger.editions on shown.edition_id = editions.edition_id
inner join raw.classes on editions.delivery_id = classes.delivery_id;

create view scores.teachers as
select distinct on (known.teacher) known.teacher, teachers.name, known.department, known.term as latest_term
from ledger.known_classes as known
left join ledger.teachers on known.teacher = teachers.teacher
group by known.teacher, teachers.name, known.department, known.term, known.term_index
order by known.teacher asc, known.term_index desc, count(*) desc, known.department asc;

create view scores.courses as
select distinct on (course) course, series, department, term as latest_term
from ledger.known_classes
order by course asc, term_index desc, department asc, series asc;

create view scores.departments as
select distinct on (department) department, term as latest_term
from ledger.known_classes
order by department asc, term_index desc;

-- A published view's rows, cut down to the scope of whoever asks. Call this for each new view in `scores`.
create procedure ledger.scope(view_name text) language plpgsql as $$
declare unit text;
begin
    for unit in
        select attname from pg_attribute
        where attrelid = format('scores.%I', view_name)::regclass and attname in ('teacher', 'department')
    loop
        -- A teacher may not read a department's figures, from which a lone colleague's would follow.
        execute format(
            'create or replace view %I.%I with (security_barrier) as select * from scores.%I
            where %I = (select scope from ledger.logins where login = current_user)',
            'one_' || unit, view_name, view_name, unit
        );
    end loop;
end $$;

-- Every released row of a table, current or not. Call this for each new table in `release`.
create procedure ledger.open_to_audit(table_name text) language plpgsql as $$
begin
    execute format(
        'create or replace view audit.%1$I with (security_barrier) as
        select
            releases.term,
            releases.run_id,
            releases.release_id in (select release_id from ledger.current_releases) as is_current,
            kept.*
        from ledger.releases inner join release.%1$I as kept using (release_id)
        where releases.release_id in (select release_id from ledger.events)',
        table_name
    );
end $$;

do $$
declare name text;
begin
    for name in select viewname from pg_views where schemaname = 'scores' loop
        call ledger.scope(name);
    end loop;
    for name in select tablename from pg_tables where schemaname = 'release' loop
        call ledger.open_to_audit(name);
    end loop;
end $$;

create view one_department.item_results with (security_barrier) as
select * from scores.item_results
where (release, teacher, section) in (
    select release_id, teacher, section from release.class_scores
    where department = (select scope from ledger.logins where login = current_user)
);

create view one_teacher.terms as select * from scores.terms;
create view one_teacher.items as select * from scores.items;
create view one_department.terms as select * from scores.terms;
create view one_department.items as select * from scores.items;

create view audit.events as select * from ledger.events;

create view audit.runs as
select
    runs.run_id, kind, status, started_at, finished_at, as_of, code_version, named_term, restated_term,
    overridden_term, overridden_by, reason, approvals.approver, approvals.decided_at, approvals.is_approved
from ledger.runs
left join ledger.approvals on runs.run_id = approvals.run_id
where kind <> 'scratch';

create view audit.files as
select loads.run_id, loads.loaded_at, files.path, files.sha256, files.count_rows, files.terms
from ledger.files
inner join ledger.loads on files.load_id = loads.load_id;

create view audit.appeals as
select
    appeals.appeal_id as appeal, appeals.term, appeals.section, appeals.teacher, appeals.release_id as release,
    appeals.lodged_by, appeals.lodged_at, appeals.grounds,
    appeals.status, appeals.decided_by, appeals.decided_at, appeals.finding,
    appeals.status = 'dismissed' or (appeals.status = 'upheld' and classes.is_excluded is not false) as is_settled
from ledger.appeals
left join scores.class_scores as classes
    on (appeals.term, appeals.section, appeals.teacher) = (classes.term, classes.section, classes.teacher);
