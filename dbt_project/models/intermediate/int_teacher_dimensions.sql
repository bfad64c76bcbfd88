with class_dimensions as (
    select * from {{ ref('int_class_dimensions') }}
    where edition_id = {{ any_to_build() }}
),

classes as (
    select * from {{ ref('int_classes') }}
    where edition_id = {{ any_to_build() }}
)

select
    edition_id,
    teacher,
    dimension,
    sum(evidence)::integer as evidence,
    sum(points) as points
from class_dimensions
group by edition_id, teacher, dimension
union all
select
    edition_id,
    teacher,
    'CS' as dimension,
    count(cs)::integer as evidence,
    sum({{ summable('cs') }}) as points
from classes
group by edition_id, teacher
