select
    editions.edition_id,
    editions.term,
    classes.class_no,
    classes.section,
    classes.teacher,
    classes.course,
    classes.series,
    classes.department,
    classes.enrolled,
    classes.also_listed_as,
    classes.numbers,
    classes.groups
from {{ source('raw', 'classes') }} as classes
inner join {{ ref('stg_editions_to_build') }} as editions on classes.delivery_id = editions.delivery_id
where classes.delivery_id = {{ any_to_build('delivery_id') }}
