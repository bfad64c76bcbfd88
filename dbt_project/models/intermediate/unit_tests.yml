unit_tests:
  - name: small_student_groups_lose_their_answers
    model: int_visible_counts
    given:
      - input: ref('stg_editions_to_build')
        rows:
          - {edition_id: 1, min_responses: 5}
      - input: ref('stg_excluded_classes')
        rows:
          - {edition_id: 1, class_no: 4}
      - input: ref('int_delivered_counts')
        rows:
          - {edition_id: 1, class_no: 1, item_no: 1, rater: student, stage: final, counts: "{0,0,0,2,2}"}
          - {edition_id: 1, class_no: 2, item_no: 1, rater: student, stage: final, counts: "{0,0,0,2,3}"}
          - {edition_id: 1, class_no: 3, item_no: 1, rater: peer, stage: final, counts: "{0,0,0,1,0}"}
          - {edition_id: 1, class_no: 4, item_no: 1, rater: peer, stage: final, counts: "{0,0,0,9,0}"}
    expect:
      rows:
        - {class_no: 1, answers: 4, is_hidden: true, counts: null}
        - {class_no: 2, answers: 5, is_hidden: false, counts: "{0,0,0,2,3}"}
        - {class_no: 3, answers: 1, is_hidden: false, counts: "{0,0,0,1,0}"}
        - {class_no: 4, answers: 9, is_hidden: true, counts: null}

  - name: any_scale_maps_to_one_to_five
    model: int_item_results
    overrides: &as_first_build
      macros: {is_incremental: false}
    given:
      - input: ref('stg_items')
        rows:
          - {edition_id: 1, item_no: 1, best: high}
          - {edition_id: 1, item_no: 2, best: low}
          - {edition_id: 1, item_no: 3, best: middle}
      - input: ref('int_visible_counts')
        rows:
          - {edition_id: 1, class_no: 1, item_no: 1, answers: 10, is_hidden: false, counts: "{5,0,0,0,5}"}
          - {edition_id: 1, class_no: 2, item_no: 1, answers: 8, is_hidden: false, counts: "{0,8}"}
          - {edition_id: 1, class_no: 3, item_no: 2, answers: 4, is_hidden: false, counts: "{2,2,0,0,0}"}
          - {edition_id: 1, class_no: 4, item_no: 3, answers: 4, is_hidden: false, counts: "{0,1,2,1,0}"}
    expect:
      rows:
        - {class_no: 1, mean: 3, interpolated_median: 3, dispersion: 1, n5: 5}
        - {class_no: 2, mean: 5, interpolated_median: 5, dispersion: 0, n5: 8}
        - {class_no: 3, mean: 4.5, interpolated_median: 4.5, dispersion: 0.25, n5: 2}
        - {class_no: 4, mean: 4, interpolated_median: 4, dispersion: 0.5, n5: 2}

  - name: course_size_is_the_mid_rank_in_the_department
    model: int_classes
    overrides: *as_first_build
    given:
      - input: ref('stg_editions_to_build')
        rows:
          - {edition_id: 1}
      - input: ref('int_item_results')
        rows: []
      - input: ref('stg_excluded_classes')
        rows: []
      - input: ref('stg_classes')
        rows:
          - {edition_id: 1, class_no: 1, department: A, enrolled: 10}
          - {edition_id: 1, class_no: 2, department: A, enrolled: 20}
          - {edition_id: 1, class_no: 3, department: A, enrolled: 20}
          - {edition_id: 1, class_no: 4, department: A, enrolled: 90}
          - {edition_id: 1, class_no: 5, department: A, enrolled: null}
          - {edition_id: 1, class_no: 6, department: B, enrolled: 7}
    expect:
      rows:
        - {class_no: 1, cs: 1.5}
        - {class_no: 2, cs: 3}
        - {class_no: 3, cs: 3}
        - {class_no: 4, cs: 4.5}
        - {class_no: 5, cs: null}
        - {class_no: 6, cs: 3}

  - name: history_is_earlier_published_terms_only
    model: int_teacher_history
    given:
      - input: ref('stg_terms')
        rows:
          - {edition_id: 1, term_index: 0, state: published}
          - {edition_id: 2, term_index: 1, state: blocked}
          - {edition_id: 3, term_index: 2, state: published}
          - {edition_id: 4, term_index: 3, state: upcoming}
      - input: ref('int_teacher_dimensions')
        rows:
          - {edition_id: 1, teacher: T, dimension: TE, evidence: 30, points: 120}
          - {edition_id: 2, teacher: T, dimension: TE, evidence: 10, points: 10}
          - {edition_id: 3, teacher: T, dimension: TE, evidence: 10, points: 50}
          - {edition_id: 4, teacher: T, dimension: TE, evidence: 0, points: null}
    expect:
      rows:
        - {edition_id: 1, history_level: null, history_evidence: 0, previous_level: null}
        - {edition_id: 2, history_level: 4, history_evidence: 30, previous_level: 4}
        - {edition_id: 3, history_level: 4, history_evidence: 30, previous_level: 4}
        - {edition_id: 4, history_level: 4.25, history_evidence: 40, previous_level: 5}
