{{ config(indexes=[{'columns': ['edition_id']}]) }}

with item_results as (
    select * from {{ ref('int_item_results') }}
    where edition_id = {{ any_to_build() }}
)

select
    edition_id,
    class_no,
    rater,
    stage,
    dimension,
    indicator,
    part,
    count(*)::integer as count_items,
    sum(answers)::integer as answers,
    sum(n1)::integer as n1,
    sum(n2)::integer as n2,
    sum(n3)::integer as n3,
    sum(n4)::integer as n4,
    sum(n5)::integer as n5,
    sum(points) as points,
    sum(deviations) as deviations
from item_results
where not is_hidden and dimension <> 'context'
group by edition_id, class_no, rater, stage, dimension, indicator, part
