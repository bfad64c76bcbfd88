sources:
  - name: ledger
    description: The run's manifest. Nothing is read except through it.
    tables:
      - name: manifest
  - name: raw
    description: Every delivery ever loaded, checked and de-identified.
    tables:
      - name: items
      - name: classes
      - name: counts
      - name: responses
      - name: held_counts
      - name: excluded_classes
