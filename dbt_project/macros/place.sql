{# How many steps an option lies above the worst answer. Where the middle is best, two options share a place. #}
{% macro place(best, option_no, span) -%}
    case {{ best }}
        when 'high' then {{ option_no }} - 1
        when 'low' then ({{ span }}) - ({{ option_no }} - 1)
        else ({{ span }}) - abs(2 * ({{ option_no }} - 1) - ({{ span }}))
    end
{%- endmacro %}
