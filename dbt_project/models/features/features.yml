models:
  - name: feature_te
    description: >
      Teacher effectiveness, as students rated it at the final stage. A row for each edition and class, hidden
      classes included. The history is the teacher's, from earlier published terms only.
    columns: &dimension_columns
      - &edition_id
        name: edition_id
        data_type: integer
        description: One term's delivery under one policy.
      - &class_no
        name: class_no
        data_type: integer
        description: The class's number within the edition.
      - &term
        name: term
        data_type: text
        description: The term.
      - &section
        name: section
        data_type: text
        description: The section; for a cross-listed class, the one that the others point to.
      - &teacher
        name: teacher
        data_type: text
        description: The teacher.
      - name: level
        data_type: double precision
        description: The mean of the visible answers, from 1 to 5. Null where there are none.
      - name: spread
        data_type: double precision
        description: The standard deviation of the answers about their own item's mean.
      - name: evidence
        data_type: integer
        description: How many visible answers there are, over all the items.
      - name: count_items
        data_type: integer
        description: How many items are visible.
      - &history_level
        name: history_level
        data_type: double precision
        description: The teacher's level, pooled over earlier published terms.
      - &history_evidence
        name: history_evidence
        data_type: integer
        description: How many answers (for course size, classes) stand behind history_level.
      - &previous_level
        name: previous_level
        data_type: double precision
        description: The teacher's level in the latest earlier published term that has one.

  - name: feature_ss
    description: Student satisfaction. The grain and rules are those of feature_te.
    columns: *dimension_columns

  - name: feature_cf
    description: Classroom feedback. The grain and rules are those of feature_te.
    columns: *dimension_columns

  - name: feature_cr
    description: Course research (preparation). The grain and rules are those of feature_te.
    columns: *dimension_columns

  - name: feature_overall
    description: >
      The overall items, or all scored items in a term that asks none. The grain and rules are those of feature_te.
    columns: *dimension_columns

  - name: feature_cs
    description: Course size, from enrolment alone. A row for each edition and class.
    columns:
      - *edition_id
      - *class_no
      - *term
      - *section
      - *teacher
      - name: level
        data_type: double precision
        description: 1 + 4 times the mid-rank percentile of enrolment in the department. Null without enrolment.
      - name: spread
        data_type: double precision
        description: The standard deviation of enrolment in the department, in students.
      - name: evidence
        data_type: integer
        description: How many of the department's classes have an enrolment.
      - name: enrolled
        data_type: integer
        description: Students enrolled.
      - name: response_rate
        data_type: double precision
        description: Responses as a share of those enrolled. Real data can put it above 1.
      - *history_level
      - *history_evidence
      - *previous_level
