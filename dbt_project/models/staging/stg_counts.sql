select
    editions.edition_id,
    counts.class_no,
    counts.item_no,
    counts.rater,
    counts.stage,
    counts.not_applicable,
    counts.counts
from {{ source('raw', 'counts') }} as counts
inner join {{ ref('stg_editions_to_build') }} as editions on counts.delivery_id = editions.delivery_id
where counts.delivery_id = {{ any_to_build('delivery_id') }}
