# A term as a whole. `critical` blocks the term; `warning` lets it publish.
# A $PARAMETER is a setting under `gate` in campus.yml.
tables: [audit_terms]
terms:
  - type: expect_column_values_to_be_between
    kwargs: {column: share_without_feedback, max_value: {$PARAMETER: max_share_without_feedback}}
    severity: critical
    description: Most of the term's sections have feedback.
    meta: {advice: "Look for a missing or cut-off feedback file, or sections that were never surveyed."}
  - type: expect_column_values_to_be_between
    kwargs: {column: answers_unaccounted, min_value: 0, max_value: 0}
    severity: critical
    description: Every answer delivered is either scored, hidden or held back.
    meta: {advice: "Drop the schema `build` and run again. If it recurs, report it as a fault."}
  - type: expect_column_values_to_be_between
    kwargs: {column: count_classes, min_value: {$PARAMETER: small_term_classes}}
    severity: warning
    description: The term has enough classes for norms to mean much.
    meta: {advice: Read this term's norms and standings with care.}
  - type: expect_column_values_to_be_between
    kwargs: {column: count_missing_items, max_value: 0}
    severity: warning
    description: Every item in force has answers.
    meta: {advice: "If an item was dropped or not yet asked, say so with from_term and to_term in items.csv."}
  - type: expect_column_values_to_be_between
    kwargs: {column: count_over_enrolled, max_value: 0}
    severity: warning
    description: No class has more answers than students.
    meta: {advice: "Check those classes' enrolment, and whether they are cross-listed."}
  - type: expect_column_values_to_be_between
    kwargs: {column: share_hidden, max_value: 0.5}
    severity: warning
    description: Most classes have enough answers to be shown.
    meta: {advice: The scores describe the larger classes only.}
  - type: expect_column_values_to_be_between
    kwargs: {column: response_rate, min_value: 0.3}
    severity: warning
    description: The response rate is 30% or more.
    meta: {advice: Those who answered may not speak for those who did not.}
  - type: expect_column_values_to_be_between
    kwargs: {column: response_rate_fall, max_value: {$PARAMETER: notable_response_rate_fall}}
    severity: warning
    description: The response rate has not fallen far below that of the last three terms.
    meta: {advice: "Ask whether the survey changed, for example from paper to online. Compare terms with care."}
items:
  - type: expect_column_values_to_be_between
    kwargs: {column: established_shift, max_value: {$PARAMETER: max_item_shift}}
    severity: critical
    description: No item's mean, over many classes, has moved so far from its history that its scale seems reversed.
    meta: {advice: "If the scale was turned round, add a version of the item with `reverse` and from_term in items.csv."}
  - type: expect_column_values_to_be_between
    kwargs: {column: shift, max_value: {$PARAMETER: max_item_shift}}
    severity: warning
    description: No item's mean, over however few classes, has moved far from its history.
    meta: {advice: Check the item's scale in this term's files.}
