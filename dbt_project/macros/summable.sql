{# Rounded to a multiple of 2^-36. Floats like these add up exactly, so no sum depends on the order of its rows. #}
{% macro summable(expression) -%}
    round(({{ expression }}) * {{ 2 ** 36 }}::float8) / {{ 2 ** 36 }}::float8
{%- endmacro %}
