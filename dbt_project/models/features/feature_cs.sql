with classes as (
    select * from {{ ref('int_classes') }}
),

history as (
    select * from {{ ref('int_teacher_history') }}
    where dimension = 'CS'
)

select
    classes.edition_id,
    classes.class_no,
    classes.term,
    classes.section,
    classes.teacher,
    classes.cs as level,
    stddev_pop(classes.enrolled::float8) over in_department as spread,
    (count(classes.enrolled) over in_department)::integer as evidence,
    classes.enrolled,
    classes.response_rate,
    history.history_level,
    history.history_evidence,
    history.previous_level
from classes
inner join history on classes.edition_id = history.edition_id and classes.teacher = history.teacher
window in_department as (partition by classes.edition_id, classes.department)
