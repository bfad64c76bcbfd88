{{ config(materialized='view') }}

with items as (
    select * from {{ ref('stg_items') }}
),

counts as (
    select * from {{ ref('stg_counts') }}
),

responses as (
    select * from {{ ref('stg_responses') }}
),

held as (
    select * from {{ ref('stg_held_counts') }}
),

choices as (
    select
        responses.edition_id,
        responses.class_no,
        answer.item_no::smallint as item_no,
        responses.rater,
        responses.stage,
        array_agg(answer.chosen::integer) as chosen
    from responses
    cross join unnest(responses.options) with ordinality as answer (chosen, item_no)
    where answer.chosen is not null
    group by responses.edition_id, responses.class_no, answer.item_no, responses.rater, responses.stage
),

delivered as (
    select
        edition_id,
        class_no,
        item_no,
        rater,
        stage,
        not_applicable,
        counts
    from counts
    union all
    select
        choices.edition_id,
        choices.class_no,
        choices.item_no,
        choices.rater,
        choices.stage,
        cardinality(array_positions(choices.chosen, 0)) as not_applicable,
        array(
            select cardinality(array_positions(choices.chosen, scale.option_no))
            from generate_series(1, items.count_options) as scale (option_no)
            order by scale.option_no
        ) as counts
    from choices
    inner join items on choices.edition_id = items.edition_id and choices.item_no = items.item_no
)

select
    delivered.edition_id,
    delivered.class_no,
    delivered.item_no,
    delivered.rater,
    delivered.stage,
    delivered.not_applicable,
    delivered.counts
from delivered
where
    not exists (
        select 1
        from held
        where
            delivered.rater = 'student'
            and delivered.edition_id = held.edition_id
            and delivered.class_no = held.class_no
            and delivered.item_no = held.item_no
            and delivered.stage = held.stage
    )
union all
select
    edition_id,
    class_no,
    item_no,
    'student' as rater,
    stage,
    not_applicable,
    counts
from held
