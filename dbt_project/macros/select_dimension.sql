{% macro select_dimension(dimension) -%}
select
    edition_id,
    class_no,
    term,
    section,
    teacher,
    level,
    spread,
    evidence,
    count_items,
    history_level,
    history_evidence,
    previous_level
from {{ ref('int_dimension_features') }}
where dimension = '{{ dimension }}'
{%- endmacro %}
