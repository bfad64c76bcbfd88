"""What a run's audit report says, as plain data. It holds counts and term-wide figures, and no class's score."""

import platform
from importlib.metadata import version
from typing import Any

from psycopg.rows import dict_row

from termscore.ledger.runs import Run
from termscore.warehouse.connection import scalar

Rows = list[dict[str, Any]]

LIBRARIES = (
    *("termscore", "apache-airflow", "dbt-core", "dbt-postgres", "great-expectations"),
    *("pytorch-lightning", "torch", "scikit-learn", "polars", "pandas", "numpy"),
)
# `sources` is left out: it names servers and holds queries.
UNREPORTED_SETTINGS = ("sources",)

INPUTS = """
    select path, sha256, count_rows as rows, terms from ledger.files
    where load_id = (select max(load_id) from ledger.loads where run_id <= %(run)s)
        and exists (select from ledger.run_terms where run_id = %(run)s)
    order by path
"""
TERMS = """
    select term, state, release_on, is_pending, is_overridden, blocked_because from ledger.run_terms
    where run_id = %(run)s and state <> 'superseded' order by term_index, edition_id
"""
RECONCILIATION = """
    select
        run_terms.term,
        deliveries.count_classes as classes_delivered,
        coalesce((released.contents #>> '{tables,class_scores,rows}')::integer, 0) as classes_published,
        deliveries.count_answers as answers_delivered,
        deliveries.count_answers - audit.count_answers as answers_held_back,
        audit.count_hidden_answers as answers_hidden,
        audit.count_answers - audit.count_hidden_answers - published.answers as answers_not_published,
        published.answers as answers_published,
        deliveries.content_hash as delivery_hash
    from ledger.run_terms
    inner join ledger.editions using (edition_id)
    inner join ledger.deliveries using (delivery_id)
    inner join build.audit_terms as audit using (edition_id)
    left join ledger.releases as released
        on (released.run_id, released.edition_id, released.kind) = (%(run)s, run_terms.edition_id, 'record')
        and released.release_id in (select release_id from ledger.events)
    cross join lateral (
        select coalesce(sum(answers), 0) as answers from release.item_results where release_id = released.release_id
    ) as published
    where run_terms.run_id = %(run)s and (state in ('due', 'blocked') or released.release_id is not null)
    order by term_index
"""
CHECKS = """
    select
        suite, expectation, severity, meaning, advice, bool_and(success) as success,
        min(observed) as least, max(observed) as most,
        json_agg(
            json_build_object('term', term, 'success', success, 'observed', observed, 'subject', subject)
            order by term_index
        ) as results
    from ledger.validation_results
    left join (select distinct run_id, term, term_index from ledger.run_terms) as terms using (run_id, term)
    where run_id = %(run)s
    group by suite, expectation, severity, meaning, advice
    order by bool_and(success), severity, suite, expectation
"""
# Means are rounded, so that two reports on a blocked term do not give away the one answer between them.
DRIFT = """
    select distinct on (term_index) term, state, response_rate, (
        select json_object_agg(item, round(mean::numeric, 2) order by item) from build.int_item_norms as norms
        where norms.edition_id = run_terms.edition_id and department is null and rater = 'student'
    ) as item_means
    from ledger.run_terms inner join build.audit_terms using (edition_id)
    where run_id = %(run)s and state in ('published', 'due', 'blocked')
    order by term_index, state = 'published'
"""
RELIABILITY = """
    select term, statistic, raters, value, low, high, df, p_value, count_rows, note from audit.reliability
    where run_id = %(run)s order by release_id, raters, statistic
"""
MODELS = """
    select * from scores.model_runs as runs
    where run_id = (select max(run_id) from ledger.model_verdicts where task = runs.task and run_id <= %(run)s)
    order by task desc, is_chosen desc, model
"""
EVENTS = """
    select action, events.kind, events.term, release_id as release, actor, reason, content_hash, hash as chain_hash
    from ledger.events left join ledger.releases using (release_id)
    where events.run_id = %(run)s order by event_id
"""
STEPS = """
    select step, status, round(extract(epoch from finished_at - started_at), 1)::float8 as seconds, error
    from ledger.steps where run_id = %(run)s order by started_at
"""


def report_content(run: Run, summary: list[str], causes: list[str]) -> dict[str, Any]:
    def rows(query: str) -> Rows:
        return run.db.cursor(row_factory=dict_row).execute(query, {"run": run.run_id}).fetchall()

    (about,) = rows("select * from audit.runs where run_id = %(run)s")
    is_built = scalar(
        run.db,
        "select to_regclass('build.audit_terms') is not null and to_regclass('build.int_item_norms') is not null",
    )
    settings = run.field("settings") or {}
    return {
        "verdict": {"status": about["status"], "causes": causes, "summary": summary},
        "run": about,
        "terms": rows(TERMS),
        "inputs": rows(INPUTS),
        "reconciliation": rows(RECONCILIATION) if is_built else [],
        "checks": rows(CHECKS),
        "drift": rows(DRIFT) if is_built else [],
        "reliability": rows(RELIABILITY),
        "models": rows(MODELS),
        "releases": rows(EVENTS),
        "chain_head": scalar(run.db, "select hash from ledger.events order by event_id desc limit 1"),
        "steps": rows(STEPS),
        "policy": {name: value for name, value in settings.items() if name not in UNREPORTED_SETTINGS},
        "software": {
            "python": platform.python_version(),
            "postgresql": scalar(run.db, "show server_version"),
            **{name: version(name) for name in LIBRARIES},
        },
    }
