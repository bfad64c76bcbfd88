with responses as (
    select * from {{ ref('stg_responses') }}
    where stage = 'final'
),

items as (
    select * from {{ ref('stg_items') }}
),

held as (
    select * from {{ ref('stg_held_counts') }}
),

rated_by_response as (
    select distinct
        edition_id,
        class_no,
        rater
    from responses
),

visible_items as (
    select results.*
    from {{ ref('int_item_results') }} as results
    inner join rated_by_response
        on
            results.edition_id = rated_by_response.edition_id
            and results.class_no = rated_by_response.class_no
            and results.rater = rated_by_response.rater
    where
        results.edition_id = {{ any_to_build() }}
        and results.stage = 'final'
        and not results.is_hidden
        and results.dimension <> 'context'
        and (results.edition_id, results.class_no) not in (select
            held.edition_id,
            held.class_no
        from held)
),

asked as (
    select
        edition_id,
        rater,
        item_no,
        sum(deviations) / nullif(sum(answers - 1), 0) as within_variance
    from visible_items
    group by edition_id, rater, item_no
),

-- Scores here are whole billionths of a point, which add up exactly in any order, and quickly.
option_scores as (
    select
        asked.*,
        array(
            select
                round(
                    4e9 * {{ place('items.best', 'scale.option_no', 'items.count_options - 1') }}
                    / (items.count_options - 1)
                )::bigint
            from generate_series(1, (select max(longest.count_options) from items as longest)) as scale (option_no)
            order by scale.option_no
        ) as scores
    from asked
    inner join items on asked.edition_id = items.edition_id and asked.item_no = items.item_no
),

questionnaires as materialized (
    select
        edition_id,
        rater,
        array_agg(item_no::integer order by item_no) as item_nos,
        array_agg(scores order by item_no) as scores,
        sum(within_variance::numeric)::float8 as within_variances,
        sum(sqrt(within_variance)::numeric)::float8 as within_spreads
    from option_scores
    group by edition_id, rater
),

fully_visible as (
    select
        edition_id,
        class_no,
        rater,
        count(*) as count_items
    from visible_items
    group by edition_id, class_no, rater
),

-- Only complete forms count, and only from classes in which each of their answers is visible.
forms as (
    select
        responses.edition_id,
        responses.rater,
        responses.class_no,
        responses.options,
        (
            select sum(questionnaires.scores[places.place][responses.options[questionnaires.item_nos[places.place]]])
            from (select generate_subscripts(questionnaires.item_nos, 1) as place) as places
        ) as total
    from responses
    inner join questionnaires
        on responses.edition_id = questionnaires.edition_id and responses.rater = questionnaires.rater
    inner join fully_visible
        on
            responses.edition_id = fully_visible.edition_id
            and responses.class_no = fully_visible.class_no
            and responses.rater = fully_visible.rater
    where
        fully_visible.count_items = cardinality(questionnaires.item_nos)
        and not questionnaires.item_nos
        && (array_positions(responses.options, null) || array_positions(responses.options, 0::smallint))
    -- Keeps the planner from adding a form up again at each use.
    offset 0  -- noqa: AM09
),

class_totals as materialized (
    select
        edition_id,
        rater,
        count(*) as count_forms,
        sum(total) as total,
        sum(total * total) as squares,
        array_agg(options) as sheet
    from forms
    group by edition_id, rater, class_no
),

asked_of_classes as (
    select
        class_totals.*,
        unnest(questionnaires.item_nos) as item_no
    from class_totals
    inner join questionnaires
        on class_totals.edition_id = questionnaires.edition_id and class_totals.rater = questionnaires.rater
),

answers as (
    select
        edition_id,
        rater,
        item_no,
        unnest(sheet[:][item_no:item_no]) as option_no
    from asked_of_classes
),

choices as (
    select
        edition_id,
        rater,
        item_no,
        option_no,
        count(*)::numeric as n
    from answers
    group by edition_id, rater, item_no, option_no
),

scored_choices as (
    select
        choices.*,
        option_scores.scores[choices.option_no] * 1e-9 as score
    from choices
    inner join option_scores
        on
            choices.edition_id = option_scores.edition_id
            and choices.rater = option_scores.rater
            and choices.item_no = option_scores.item_no
),

item_deviations as (
    select
        edition_id,
        rater,
        sum(n * score * score) - sum(n * score) ^ 2 / sum(n) as deviations
    from scored_choices
    group by edition_id, rater, item_no
),

term_totals as (
    select
        edition_id,
        rater,
        sum(count_forms)::integer as count_forms,
        sum(count_forms - 1)::integer as within_freedom,
        ((sum(squares) - sum(total) ^ 2 / sum(count_forms)) * 1e-18)::float8 as total_deviations,
        (sum(squares - total * total / count_forms) * 1e-18)::float8 / nullif(sum(count_forms - 1), 0)
            as within_variance
    from class_totals
    group by edition_id, rater
)

select
    term_totals.edition_id,
    term_totals.rater,
    term_totals.count_forms,
    term_totals.within_freedom,
    term_totals.total_deviations,
    cardinality(questionnaires.item_nos) as count_items,
    (
        select sum(item_deviations.deviations)::float8
        from item_deviations
        where item_deviations.edition_id = term_totals.edition_id and item_deviations.rater = term_totals.rater
    ) as item_deviations,
    (term_totals.within_variance - questionnaires.within_variances)
    / nullif(round((questionnaires.within_spreads ^ 2 - questionnaires.within_variances)::numeric, 9), 0)
        as correlation
from term_totals
inner join questionnaires
    on term_totals.edition_id = questionnaires.edition_id and term_totals.rater = questionnaires.rater
