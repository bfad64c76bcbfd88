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

-- A class's forms become one matrix, whose columns are then cut out: far cheaper than a row for each answer.
sheets as (
    select
        edition_id,
        class_no,
        rater,
        stage,
        array_agg(options) as sheet
    from responses
    group by edition_id, class_no, rater, stage
),

choices as (
    select
        sheets.edition_id,
        sheets.class_no,
        items.item_no,
        sheets.rater,
        sheets.stage,
        items.count_options,
        array(select unnest(sheets.sheet[:][items.item_no:items.item_no]))::integer[] as chosen
    from sheets
    inner join items on sheets.edition_id = items.edition_id
    -- Keeps the planner from cutting a column out again at each use.
    offset 0  -- noqa: AM09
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
        edition_id,
        class_no,
        item_no,
        rater,
        stage,
        cardinality(array_positions(chosen, 0)) as not_applicable,
        array(select cardinality(array_positions(choices.chosen, generate_series(1, choices.count_options)))) as counts
    from choices
    where array_remove(chosen, null) <> '{}'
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
