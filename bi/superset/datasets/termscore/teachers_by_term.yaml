table_name: teachers_by_term
schema: scores
sql: select facts.*, terms.starts_on from scores.teacher_scores as facts inner join scores.terms using (term)
main_dttm_col: starts_on
columns:
- {column_name: term, type: TEXT, is_dttm: false, groupby: true, filterable: true}
- {column_name: starts_on, type: DATE, is_dttm: true, groupby: true, filterable: true}
- {column_name: department, type: TEXT, is_dttm: false, groupby: true, filterable: true}
- {column_name: teacher, type: TEXT, is_dttm: false, groupby: true, filterable: true}
- {column_name: responses, type: INTEGER, is_dttm: false, groupby: true, filterable: true}
- {column_name: tae, type: DOUBLE PRECISION, is_dttm: false, groupby: true, filterable: true}
- {column_name: tae_low, type: DOUBLE PRECISION, is_dttm: false, groupby: true, filterable: true}
- {column_name: tae_high, type: DOUBLE PRECISION, is_dttm: false, groupby: true, filterable: true}
- {column_name: is_reliable, type: BOOLEAN, is_dttm: false, groupby: true, filterable: true}
- {column_name: grade, type: SMALLINT, is_dttm: false, groupby: true, filterable: true}
metrics:
- {metric_name: teachers, expression: count(*)}
uuid: 128a2a73-c223-5d7d-a6ef-88cfb21803a2
database_uuid: 8ce0bdfb-8322-5014-a8fd-4a70a1b2dfdd
version: 1.0.0
