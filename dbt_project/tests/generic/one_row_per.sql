{# Editions built by an earlier run were tested then. #}
{% test one_row_per(model, key) %}
select {{ key | join(', ') }}
from {{ model }}
where edition_id = any(array(select edition_id from ledger.manifest where needs_build))
group by {{ key | join(', ') }}
having count(*) > 1
{% endtest %}
