{{ config(materialized='view') }}

with class_dimensions as (
    select * from {{ ref('int_class_dimensions') }}
),

history as (
    select * from {{ ref('int_teacher_history') }}
)

select
    class_dimensions.dimension,
    class_dimensions.edition_id,
    class_dimensions.class_no,
    class_dimensions.term,
    class_dimensions.section,
    class_dimensions.teacher,
    class_dimensions.level,
    class_dimensions.spread,
    class_dimensions.evidence,
    class_dimensions.count_items,
    history.history_level,
    history.history_evidence,
    history.previous_level
from class_dimensions
inner join history
    on
        class_dimensions.edition_id = history.edition_id
        and class_dimensions.teacher = history.teacher
        and class_dimensions.dimension = history.dimension
