with items as (
    select * from {{ ref('stg_items') }}
),

classes as (
    select * from {{ ref('int_classes') }}
    where edition_id = {{ any_to_build() }}
),

item_results as (
    select * from {{ ref('int_item_results') }}
    where edition_id = {{ any_to_build() }}
),

rosters as (
    select
        edition_id,
        count(*)::integer as count_classes,
        count(*) filter (where responses > enrolled)::integer as count_over_enrolled,
        avg(is_hidden::integer)::float8 as share_hidden,
        1 - count(distinct section) filter (where has_feedback)::float8 / count(distinct section)
            as share_without_feedback,
        sum(responses) filter (where enrolled > 0)::float8 / sum(nullif(enrolled, 0)) as response_rate
    from classes
    group by edition_id
),

item_answers as (
    select
        edition_id,
        item_no,
        sum(answers) as answers,
        sum(answers) filter (where is_hidden) as hidden_answers,
        bool_or(stage = 'final') as has_final_answers
    from item_results
    group by edition_id, item_no
),

questionnaires as (
    select
        items.edition_id,
        count(*) filter (where item_answers.has_final_answers is not true)::integer as count_missing_items,
        coalesce(sum(item_answers.answers), 0)::bigint as count_answers,
        coalesce(sum(item_answers.hidden_answers), 0)::bigint as count_hidden_answers
    from items
    left join item_answers on items.edition_id = item_answers.edition_id and items.item_no = item_answers.item_no
    group by items.edition_id
)

select
    rosters.edition_id,
    rosters.count_classes,
    rosters.count_over_enrolled,
    rosters.share_hidden,
    rosters.share_without_feedback,
    rosters.response_rate,
    questionnaires.count_missing_items,
    questionnaires.count_answers,
    questionnaires.count_hidden_answers
from rosters
left join questionnaires on rosters.edition_id = questionnaires.edition_id
