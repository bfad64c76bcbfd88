select
    editions.edition_id,
    items.item_no,
    items.item,
    items.dimension,
    items.indicator,
    items.part,
    items.best,
    items.high - items.low + 1 as count_options
from {{ source('raw', 'items') }} as items
inner join {{ ref('stg_editions_to_build') }} as editions on items.delivery_id = editions.delivery_id
