{{ config(materialized='view') }}

with editions as (
    select * from {{ ref('stg_editions_to_build') }}
),

delivered as materialized (
    select * from {{ ref('int_delivered_counts') }}
),

-- Most distributions recur many times, so each is added up once.
totals as (
    select
        distinct_counts.counts,
        (select sum(choice.n) from unnest(distinct_counts.counts) as choice (n))::integer as answers
    from (select distinct counts from delivered) as distinct_counts
    offset 0
),

judged as (
    select
        delivered.*,
        totals.answers,
        delivered.rater = 'student' and totals.answers < editions.min_responses as is_hidden
    from delivered
    inner join totals on delivered.counts = totals.counts
    inner join editions on delivered.edition_id = editions.edition_id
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
