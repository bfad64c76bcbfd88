{{ config(materialized='view') }}

with editions as (
    select * from {{ ref('stg_editions_to_build') }}
),

delivered as (
    select * from {{ ref('int_delivered_counts') }}
),

excluded as (
    select * from {{ ref('stg_excluded_classes') }}
),

totalled as (
    select
        delivered.*,
        editions.min_responses,
        (select sum(choice.n) from unnest(delivered.counts) as choice (n))::integer as answers
    from delivered
    inner join editions on delivered.edition_id = editions.edition_id
    -- Keeps the planner from adding the counts up again at each use.
    offset 0  -- noqa: AM09
),

judged as (
    select
        *,
        (rater = 'student' and answers < min_responses)
        or (edition_id, class_no) in (select
            excluded.edition_id,
            excluded.class_no
        from excluded) as is_hidden
    from totalled
)

select
    edition_id,
    class_no,
    item_no,
    rater,
    stage,
    answers,
    is_hidden,
    case when not is_hidden then not_applicable end as not_applicable,
    case when not is_hidden then counts end as counts
from judged
where answers > 0
