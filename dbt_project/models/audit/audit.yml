models:
  - name: audit_terms
    description: The figures on which the gate judges a term as a whole. A row for each edition.
    data_tests:
      - one_row_per:
          description: Each term has one row of audit figures.
          arguments: {key: [edition_id]}
