{{ config(materialized='view') }}

with terms as (
    select * from {{ ref('stg_terms') }}
),

teacher_dimensions as (
    select * from {{ ref('int_teacher_dimensions') }}
),

taught as (
    select
        teacher_dimensions.*,
        terms.term_index,
        terms.state = 'published' and teacher_dimensions.evidence > 0 as is_history
    from teacher_dimensions
    inner join terms on teacher_dimensions.edition_id = terms.edition_id
)

select
    edition_id,
    teacher,
    dimension,
    sum(points) filter (where is_history) over earlier
    / sum(evidence) filter (where is_history) over earlier as history_level,
    coalesce(sum(evidence) filter (where is_history) over earlier, 0)::integer as history_evidence,
    -- The greatest pair is the latest term's.
    (max(array[term_index, points / evidence]) filter (where is_history) over earlier)[2] as previous_level
from taught
window earlier as (
    partition by dimension, teacher order by term_index range between unbounded preceding and 1 preceding
)
