table_name: departments_by_term
schema: scores
sql: select facts.*, terms.starts_on from scores.department_scores as facts inner join scores.terms using (term)
main_dttm_col: starts_on
columns:
- {column_name: term, type: TEXT, is_dttm: false, groupby: true, filterable: true}
- {column_name: starts_on, type: DATE, is_dttm: true, groupby: true, filterable: true}
- {column_name: department, type: TEXT, is_dttm: false, groupby: true, filterable: true}
- {column_name: responses, type: INTEGER, is_dttm: false, groupby: true, filterable: true}
- {column_name: tae, type: DOUBLE PRECISION, is_dttm: false, groupby: true, filterable: true}
- {column_name: response_rate, type: DOUBLE PRECISION, is_dttm: false, groupby: true, filterable: true}
metrics:
- {metric_name: composite, expression: avg(tae)}
- {metric_name: rate, expression: avg(response_rate)}
uuid: 41d22b5c-531d-557a-8e3a-8e574044fdd5
database_uuid: 8ce0bdfb-8322-5014-a8fd-4a70a1b2dfdd
version: 1.0.0
