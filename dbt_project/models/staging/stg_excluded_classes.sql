select
    editions.edition_id,
    excluded_classes.class_no
from {{ source('raw', 'excluded_classes') }} as excluded_classes
inner join {{ ref('stg_editions_to_build') }} as editions on excluded_classes.edition_id = editions.edition_id
