{{ config(indexes=[{'columns': ['edition_id']}]) }}

with items as (
    select * from {{ ref('stg_items') }}
),

classes as (
    select * from {{ ref('stg_classes') }}
),

pools as (
    select * from {{ ref('int_answer_pools') }}
    where edition_id = {{ any_to_build() }} and rater = 'student' and stage = 'final'
),

-- Each dimension draws on its own items. Where no overall item is asked, `overall` draws on them all.
sources as (
    select
        items.edition_id,
        scored.dimension,
        origin.dimension as source_dimension
    from items
    cross join unnest(array['TE', 'SS', 'CF', 'CR', 'overall']) as scored (dimension)
    cross join unnest(array['TE', 'SS', 'CF', 'CR', 'overall']) as origin (dimension)
    group by items.edition_id, scored.dimension, origin.dimension
    having
        scored.dimension = origin.dimension
        or (scored.dimension = 'overall' and not bool_or(items.dimension = 'overall'))
),

pooled as (
    select
        pools.edition_id,
        pools.class_no,
        sources.dimension,
        sum(pools.count_items)::integer as count_items,
        sum(pools.answers)::integer as answers,
        sum(pools.points) as points,
        sum(pools.deviations) as deviations
    from pools
    inner join sources on pools.edition_id = sources.edition_id and pools.dimension = sources.source_dimension
    group by pools.edition_id, pools.class_no, sources.dimension
)

select
    classes.edition_id,
    classes.class_no,
    coalesce(pooled.count_items, 0) as count_items,
    coalesce(pooled.answers, 0) as evidence,
    pooled.points / pooled.answers as level,
    sqrt(pooled.deviations / nullif(pooled.answers - pooled.count_items, 0)) as spread,
    scored.dimension,
    classes.term,
    classes.section,
    classes.teacher,
    pooled.points
from classes
cross join unnest(array['TE', 'SS', 'CF', 'CR', 'overall']) as scored (dimension)
left join pooled
    on
        classes.edition_id = pooled.edition_id
        and classes.class_no = pooled.class_no
        and scored.dimension = pooled.dimension
