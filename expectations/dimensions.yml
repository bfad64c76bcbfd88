# The suite of each feature table that is made from ratings. It runs once for each.
tables: [feature_te, feature_ss, feature_cf, feature_cr, feature_overall]
rows:
  - type: expect_column_values_to_be_between
    kwargs: {column: level, min_value: 1, max_value: 5}
    severity: critical
    description: Every score lies between 1 and 5.
    meta: {advice: The stored counts do not fit their item's scale. Compare them with items.csv.}
  - type: expect_column_values_to_be_between
    kwargs: {column: spread, min_value: 0, max_value: 2.83}
    severity: critical
    description: Every spread is one that answers from 1 to 5 can have.
    meta: {advice: The stored counts are impossible. Look for a negative count.}
terms:
  - type: expect_column_values_to_be_between
    kwargs: {column: rows_unaccounted, min_value: 0, max_value: 0}
    severity: critical
    description: The table has a row for each class delivered.
    meta: {advice: "Drop the schema `build` and run again. If it recurs, report it as a fault."}
  - type: expect_column_values_to_be_between
    kwargs: {column: share_complete, min_value: 0.9}
    severity: warning
    description: Nine in ten of the classes that are shown have a score in each dimension asked.
    meta: {advice: Some classes were given a shorter questionnaire. Their composite rests on fewer dimensions.}
  - type: expect_column_values_to_be_between
    kwargs: {column: level_shift, max_value: {$PARAMETER: notable_shift}}
    severity: warning
    description: Each dimension's mean is close to that of the last three terms.
    meta: {advice: Ask whether the questionnaire or those surveyed changed. Compare terms with care.}
