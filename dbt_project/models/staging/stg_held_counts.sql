select
    editions.edition_id,
    held_counts.class_no,
    held_counts.item_no,
    held_counts.stage,
    held_counts.not_applicable,
    held_counts.counts
from {{ source('raw', 'held_counts') }} as held_counts
inner join {{ ref('stg_editions_to_build') }} as editions on held_counts.edition_id = editions.edition_id
