name: termscore
version: "1.0.0"
profile: termscore
require-dbt-version: ">=1.11.0"

flags:
  send_anonymous_usage_stats: false

models:
  termscore:
    +materialized: incremental
    +incremental_strategy: append
    +on_schema_change: fail
    +pre-hook:
      - "{{ hold_lease() }}"
      - "{{ clear_replaced_editions() }}"
    +post-hook: "{{ analyse() }}"
    staging:
      +materialized: view
    features:
      +materialized: view
      +contract:
        enforced: true
      +persist_docs:
        relation: true
        columns: true
