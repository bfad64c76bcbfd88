models:
  - name: stg_terms
    description: >
      The run's terms, a row for each edition. An edition is one term's delivery under one policy.
      A term being restated has two until the new one is published.
  - name: stg_editions_to_build
    description: The editions that no earlier run has built. The staging models below hold only these.
  - name: stg_items
    description: The questionnaire in force, a row for each edition and item.
  - name: stg_classes
    description: The scored classes, a row for each edition and class.
  - name: stg_counts
    description: Feedback delivered as counts, a row for each class, item, rater group and stage. Not yet hidden.
  - name: stg_responses
    description: Feedback delivered as responses, a row for each rater. Not yet hidden.
  - name: stg_held_counts
    description: Student counts that stand in for a newer delivery's, because the change would reveal a few students.
  - name: stg_excluded_classes
    description: The classes whose appeal was upheld, a row for each edition and class.
