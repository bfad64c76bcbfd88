select
    edition_id,
    delivery_id,
    term,
    min_responses
from {{ source('ledger', 'manifest') }}
where needs_build
