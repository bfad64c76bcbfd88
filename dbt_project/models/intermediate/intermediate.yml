models:
  - name: int_delivered_counts
    description: >
      All feedback as counts, a row for each class, item, rater group and stage. Responses are counted here, and
      held-back items replace the delivered ones. Only int_visible_counts may read it.

  - name: int_visible_counts
    description: >
      The one place where small groups are hidden. A student item with fewer than min_responses answers keeps its
      row and its number of answers, and loses the answers themselves. So does every item of an excluded class.

  - name: int_item_results
    description: >
      Each item's answers on the 1-5 scale, a row for each edition, class, item, rater group and stage. `points`
      is the sum of the answers, `deviations` their squared distance from the mean, and n1 to n5 count them by
      nearest whole grade. All are null for a hidden item.
    data_tests:
      - one_row_per:
          description: No item is counted twice. A failure means that counts and responses overlapped at load.
          arguments: {key: [edition_id, class_no, item_no, rater, stage]}

  - name: int_classes
    description: Each class with its responses, whether it is hidden, and its course size. A row for each edition and class.
    data_tests:
      - one_row_per:
          description: Each class has one row. A failure means that the roster repeated a class at load.
          arguments: {key: [edition_id, section, teacher]}

  - name: int_answer_pools
    description: >
      The visible answers to scored items, summed within each edition, class, rater group, stage, dimension,
      indicator and part. Every score is a weighted mean of these pools.

  - name: int_class_dimensions
    description: >
      The long dimension table: the students' final level, spread and evidence, a row for each edition, class and
      dimension, `overall` included.

  - name: int_teacher_dimensions
    description: Points and evidence rolled up to a row for each edition, teacher and dimension, course size included.
    data_tests:
      - one_row_per:
          description: A teacher's term enters the history once. A failure means that a term was appended twice.
          arguments: {key: [edition_id, teacher, dimension]}

  - name: int_teacher_history
    description: >
      Each teacher's earlier published terms, a row for each edition, teacher and dimension. It is a view, so a
      term that the gate blocks after the build never enters it.

  - name: int_dimension_features
    description: The long dimension table with each teacher's history beside it. The feature tables select from it.

  - name: int_item_norms
    description: >
      Each item's final mean, a row for each edition, department, rater group and item. A null department is the campus.

  - name: int_response_moments
    description: >
      How a rater's answers move together, a row for each edition and rater group that has responses. It gives
      Cronbach's alpha its sums, and the intervals their correlation between items within a class.
