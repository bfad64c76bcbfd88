with item_results as (
    select * from {{ ref('int_item_results') }}
    where edition_id = {{ any_to_build() }}
),

classes as (
    select * from {{ ref('stg_classes') }}
),

by_department as (
    select
        item_results.edition_id,
        classes.department,
        item_results.rater,
        item_results.item,
        count(*) as count_classes,
        sum(item_results.answers) as answers,
        sum(item_results.n4 + item_results.n5) as favourable,
        sum(item_results.points) as points
    from item_results
    inner join classes on item_results.edition_id = classes.edition_id and item_results.class_no = classes.class_no
    where not item_results.is_hidden and item_results.stage = 'final'
    group by item_results.edition_id, classes.department, item_results.rater, item_results.item
)

select
    edition_id,
    department,
    rater,
    item,
    sum(count_classes)::integer as count_classes,
    sum(answers)::bigint as answers,
    sum(points) / sum(answers) as mean,
    100 * sum(favourable)::float8 / sum(answers) as percent_favourable
from by_department
group by edition_id, rater, item, rollup (department)
