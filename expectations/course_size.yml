# The suite of the course size table, which is made from enrolment.
tables: [feature_cs]
rows:
  - type: expect_column_values_to_be_between
    kwargs: {column: level, min_value: 1, max_value: 5}
    severity: critical
    description: Every course size lies between 1 and 5.
    meta: {advice: "Drop the schema `build` and run again. If it recurs, report it as a fault."}
terms:
  - type: expect_column_values_to_be_between
    kwargs: {column: rows_unaccounted, min_value: 0, max_value: 0}
    severity: critical
    description: The table has a row for each class delivered.
    meta: {advice: "Drop the schema `build` and run again. If it recurs, report it as a fault."}
  - type: expect_column_values_to_be_between
    kwargs: {column: share_complete, min_value: 0.9}
    severity: warning
    description: Nine in ten of the classes that are shown have an enrolment.
    meta: {advice: "Without `enrolled`, a class has no course size and no response rate."}
