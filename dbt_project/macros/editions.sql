{# Staging shows only the editions that need building, so a model appends whole terms and never part of one. #}
{% macro clear_replaced_editions() %}
    {% if is_incremental() %}
        delete from {{ this }}
        where edition_id = any(array(
            select edition_id from ledger.editions
            except select edition_id from ledger.manifest where not needs_build
        ))
    {% endif %}
{% endmacro %}

{# As an array, the list can be looked up in an index, so a new term does not pay for reading the history. #}
{% macro any_to_build(column='edition_id') -%}
    any(array(select wanted.{{ column }} from {{ ref('stg_editions_to_build') }} as wanted))
{%- endmacro %}

{# A build that outlives its run must not write over the next run's tables. #}
{% macro hold_lease() %}
    select ledger.hold_lease(current_setting('termscore.run_id')::integer)
{% endmacro %}

{% macro analyse() %}
    {% if model.config.materialized == 'incremental' %}analyze {{ this }}{% endif %}
{% endmacro %}
