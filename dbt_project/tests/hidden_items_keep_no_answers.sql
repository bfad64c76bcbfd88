select
    results.edition_id,
    results.class_no,
    results.item_no
from {{ ref('int_item_results') }} as results
inner join {{ ref('stg_editions_to_build') }} as editions on results.edition_id = editions.edition_id
where
    results.edition_id = {{ any_to_build() }}
    and results.rater = 'student'
    and results.answers < editions.min_responses
    and (results.counts is not null or results.points is not null)
