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
        results.stage = 'final'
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

questionnaires as (
    select
        edition_id,
        rater,
        array_agg(item_no) as item_nos,
        sum(within_variance::numeric)::float8 as within_variances,
        sum(sqrt(within_variance)::numeric)::float8 as within_spreads
    from asked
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
        responses.options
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
        and not questionnaires.item_nos::integer[]
        && (array_positions(responses.options, null) || array_positions(responses.options, 0::smallint))
),

-- Many raters fill in the very same form, so each pattern is scored once.
patterns as (
    select
        edition_id,
        rater,
        options,
        count(*) as count_forms
    from forms
    group by edition_id, rater, options
),

answers as (
    select
        patterns.edition_id,
        patterns.rater,
        patterns.options,
        patterns.count_forms,
        items.item_no,
        round(
            4.0 * {{ place('items.best', 'patterns.options[items.item_no]', 'items.count_options - 1') }}
            / (items.count_options - 1), 9
        ) as score
    from patterns
    inner join asked on patterns.edition_id = asked.edition_id and patterns.rater = asked.rater
    inner join items on asked.edition_id = items.edition_id and asked.item_no = items.item_no
),

item_deviations as (
    select
        edition_id,
        rater,
        sum(count_forms * score * score) - sum(count_forms * score) ^ 2 / sum(count_forms) as deviations
    from answers
    group by edition_id, rater, item_no
),

totals as (
    select
        edition_id,
        rater,
        options,
        sum(score) as total
    from answers
    group by edition_id, rater, options
),

class_totals as (
    select
        forms.edition_id,
        forms.rater,
        count(*) as count_forms,
        sum(totals.total) as total,
        sum(totals.total * totals.total) as squares
    from forms
    inner join totals
        on forms.edition_id = totals.edition_id and forms.rater = totals.rater and forms.options = totals.options
    group by forms.edition_id, forms.rater, forms.class_no
),

term_totals as (
    select
        edition_id,
        rater,
        sum(count_forms)::integer as count_forms,
        sum(count_forms - 1)::integer as within_freedom,
        (sum(squares) - sum(total) ^ 2 / sum(count_forms))::float8 as total_deviations,
        sum(squares - total * total / count_forms)::float8 / nullif(sum(count_forms - 1), 0) as within_variance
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
