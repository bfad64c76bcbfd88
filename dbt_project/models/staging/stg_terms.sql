select
    edition_id,
    term,
    term_index,
    starts_on,
    ends_on,
    state
from {{ source('ledger', 'manifest') }}
