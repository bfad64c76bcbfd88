{{ config(indexes=[{'columns': ['edition_id']}]) }}

with items as (
    select * from {{ ref('stg_items') }}
),

visible_counts as (
    select * from {{ ref('int_visible_counts') }}
),

described as materialized (
    select
        visible_counts.*,
        items.item,
        items.dimension,
        items.indicator,
        items.part,
        items.best
    from visible_counts
    inner join items on visible_counts.edition_id = items.edition_id and visible_counts.item_no = items.item_no
),

-- Most distributions recur many times, so each is worked out once.
distributions as materialized (
    select
        best,
        counts,
        answers,
        cardinality(counts) - 1 as span,
        row_number() over () as distribution_no
    from described
    where not is_hidden
    group by best, counts, answers
),

places as (
    select
        distributions.distribution_no,
        distributions.answers,
        distributions.span,
        case when distributions.best = 'middle' then 2 else 1 end * 4::float8 / distributions.span as step,
        {{ place('distributions.best', 'choice.option_no', 'distributions.span') }} as place,
        sum(choice.n)::float8 as n
    from distributions
    cross join unnest(distributions.counts) with ordinality as choice (n, option_no)
    group by 1, 2, 3, 4, 5
),

accumulated as (
    select
        *,
        1 + 4::float8 * place / span as score,
        1 + (8 * place + span) / (2 * span) as grade,
        sum(n) over (partition by distribution_no order by place) as up_to
    from places
),

summaries as (
    select
        distribution_no,
        {{ summable('answers + 4 * sum(n * place) / span') }} as points,
        {{ summable('16 * (sum(n * place * place) - sum(n * place) ^ 2 / answers) / span ^ 2') }} as deviations,
        coalesce(
            min(score + step * ((answers * 0.5::float8 - up_to) / nullif(n, 0) + 0.5))
            filter (where 2 * up_to > answers and 2 * (up_to - n) < answers),
            -- The middle falls between two options: take halfway.
            (min(score) filter (where 2 * up_to >= answers) + min(score) filter (where 2 * up_to > answers)) / 2
        ) as interpolated_median,
        min(step) * sum(up_to * (answers - up_to)) / answers / answers as dispersion,
    {% for grade in range(1, 6) -%}
        coalesce(sum(n) filter (where grade = {{ grade }}), 0)::integer as n{{ grade }}{{ ',' if not loop.last }}
    {% endfor %}
    from accumulated
    group by distribution_no, answers, span
),

results as materialized (
    select
        distributions.best,
        distributions.counts,
        summaries.*,
        summaries.points / distributions.answers as mean
    from distributions
    inner join summaries on distributions.distribution_no = summaries.distribution_no
)

select
    described.edition_id,
    described.class_no,
    described.answers,
    described.not_applicable,
    results.mean,
    results.interpolated_median,
    results.dispersion,
    results.n1,
    results.n2,
    results.n3,
    results.n4,
    results.n5,
    described.item_no,
    described.is_hidden,
    described.item,
    described.dimension,
    described.indicator,
    described.part,
    described.rater,
    described.stage,
    results.points,
    results.deviations,
    described.counts
from described
left join results on described.best = results.best and described.counts = results.counts
