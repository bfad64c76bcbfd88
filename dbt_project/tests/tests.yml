data_tests:
  - name: hidden_items_keep_no_answers
    description: A hidden item holds no answers. A failure means that a model reads around the hiding rule.
