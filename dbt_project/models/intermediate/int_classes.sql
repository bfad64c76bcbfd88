{{ config(indexes=[{'columns': ['edition_id']}]) }}

with classes as (
    select * from {{ ref('stg_classes') }}
),

item_results as (
    select * from {{ ref('int_item_results') }}
    where edition_id = {{ any_to_build() }}
),

excluded as (
    select * from {{ ref('stg_excluded_classes') }}
),

feedback as (
    select
        edition_id,
        class_no,
        max(answers) filter (where rater = 'student') as responses,
        bool_or(not is_hidden) filter (where rater = 'student') as has_visible_item
    from item_results
    where stage = 'final'
    group by edition_id, class_no
)

select
    classes.edition_id,
    classes.class_no,
    classes.term,
    classes.section,
    classes.teacher,
    classes.course,
    classes.series,
    classes.department,
    classes.enrolled,
    classes.also_listed_as,
    classes.numbers,
    classes.groups,
    coalesce(feedback.responses, 0) as responses,
    coalesce(feedback.responses, 0)::float8 / nullif(classes.enrolled, 0) as response_rate,
    feedback.class_no is not null as has_feedback,
    feedback.has_visible_item is not true as is_hidden,
    excluded.class_no is not null as is_excluded,
    case
        when classes.enrolled is not null
            -- Those below, plus half of those tied, as a share of the department's classes.
            then
                1 + 2::float8 * (rank() over by_size - 1 + count(*) over by_size)
                / count(classes.enrolled) over in_department
    end as cs
from classes
left join feedback on classes.edition_id = feedback.edition_id and classes.class_no = feedback.class_no
left join excluded on classes.edition_id = excluded.edition_id and classes.class_no = excluded.class_no
window
    in_department as (partition by classes.edition_id, classes.department),
    by_size as (in_department order by classes.enrolled)
