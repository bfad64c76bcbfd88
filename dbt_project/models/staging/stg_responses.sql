select
    editions.edition_id,
    responses.class_no,
    responses.rater,
    responses.stage,
    responses.options
from {{ source('raw', 'responses') }} as responses
inner join {{ ref('stg_editions_to_build') }} as editions on responses.delivery_id = editions.delivery_id
where responses.delivery_id = {{ any_to_build('delivery_id') }}
