# What the published views mean. A column has its description under `columns`, unless its view gives another.
columns:
  term: The term. Joins `terms`.
  section: The section. For a cross-listed class, the code that the others point to.
  teacher: The teacher's id. Joins `teachers`.
  course: The course's code. Joins `courses`.
  series: The course's lasting identity, which survives a change of code.
  department: The department. Joins `departments`.
  latest_term: The latest term in which it has a class.
  release: The release that the row belongs to. Joins `releases`.
  run_id: The run.
  level: "`class`, `teacher` or `department`. The keys that do not apply are null."
  rater: "`student`, `peer`, `expert` or `self`."
  item: The questionnaire item. Joins `items`, with the term.
  stage: "`final`, or the name of a mid-term stage."
  part: "`classroom` or `extracurricular`."
  indicator: The indicator's path in the hierarchy, its levels joined by `>`.
  criterion: A dimension or an indicator.
  responses: For a class, the most student answers on any one item. For a roll-up, the sum over its classes that are not hidden.
  answers: How many answers there are, leaving out N/A.
  enrolled: Students enrolled. Null where it was not given.
  response_rate: Responses as a share of those enrolled, hidden classes included. Real data can put it above 1.
  count_classes: How many classes there are.
  count_visible_classes: How many of the classes are not hidden.
  count_excluded_classes: How many of the classes were excluded on appeal.
  is_hidden: The class has no visible student item.
  is_excluded: An appeal was upheld and the term restated, so the class's answers feed no score.
  appeal: "`lodged` or `upheld`, where the class has an appeal that was not dismissed."
  is_reliable: Enough students answered (by default 15) and, for a teacher, enough classes have been rated so far (6).
  overall: The students' score on the overall items, or on all scored items where there is none.
  te: Teacher effectiveness, weighted over the rater groups.
  ss: Student satisfaction, weighted over the rater groups.
  cf: Classroom feedback, weighted over the rater groups.
  cr: Course research (preparation), weighted over the rater groups.
  cs: Course size, as 1 + 4 times the percentile of enrolment in the department. It is no part of `tae`.
  tae: The composite score. `score_breakdown` shows how it adds up.
  grade: "`tae` cut into five grades, 5 being excellent."
  overall_low: The lower end of the interval of `overall`.
  overall_high: The upper end of the interval of `overall`.
  te_low: The lower end of the interval of `te`.
  te_high: The upper end of the interval of `te`.
  ss_low: The lower end of the interval of `ss`.
  ss_high: The upper end of the interval of `ss`.
  cf_low: The lower end of the interval of `cf`.
  cf_high: The upper end of the interval of `cf`.
  cr_low: The lower end of the interval of `cr`.
  cr_high: The upper end of the interval of `cr`.
  tae_low: The lower end of the interval of `tae`.
  tae_high: The upper end of the interval of `tae`.
  steady_low: The lower end of the interval of `steady`.
  steady_high: The upper end of the interval of `steady`.
  score_low: The lower end of the interval of `score`.
  score_high: The upper end of the interval of `score`.
  student_score: What `tae` would be from the students alone.
  peer_score: What `tae` would be from the peers alone.
  expert_score: What `tae` would be from the experts alone.
  self_score: What `tae` would be from the self-review alone.
  missing_groups: The rater groups that have a weight and gave no rating.
  membership_1: The weighted share of answers at grade 1.
  membership_2: The weighted share of answers at grade 2.
  membership_3: The weighted share of answers at grade 3.
  membership_4: The weighted share of answers at grade 4.
  membership_5: The weighted share of answers at grade 5.
  fuzzy_grade: The grade with the greatest membership.
  grey_grade: The grey-improved fuzzy grade, which is the median of the membership.
  is_fuzzy_grade_tied: Two grades share the greatest membership.
  is_grey_grade_tied: Two grades share the greatest grey degree.
  steady: Model output. `overall` with the luck of who answered taken out.
  steady_source: What `steady` expected beforehand; the frozen `forecast`, the `baseline`, or nothing (`own_answers`).
  mean: The mean.
  percent_favourable: The percentage of answers at grade 4 or 5.
  n1: The answers whose score is nearest to 1.
  n2: The answers whose score is nearest to 2.
  n3: The answers whose score is nearest to 3.
  n4: The answers whose score is nearest to 4.
  n5: The answers whose score is nearest to 5.
  score: The score.
  model: "`baseline`, `gru`, `paper`, `grey_forest` or `blend`."
  is_chosen: The model that did best on the held-out terms. Filter on this for one row a class.
  model_version: The start of the model's hash. Joins `model_runs`.
  outputs: Whatever else the model says of the class. The `paper` network gives grades, a score band and feedback.
  comments: How many written comments there are.
  positive: Comments that the model reads as positive.
  neutral: Comments that the model reads as neutral.
  negative: Comments that the model reads as negative.
  sentiment: Model output. The mean sentiment, from 1 (all negative) to 5 (all positive).
  note: Why a figure is missing, or how to read it.
  policy: The thresholds and weights under which it was scored.

views:
  terms:
    about: Dimension. A row for each term that has sections.
    term: The term's name.
    term_index: Its place in the calendar, from 0. Sort by this.
    starts_on: Its first day.
    ends_on: Its last day.
    release_on: The day from which its record may be published.
    state: "`upcoming`, `open`, `published` or `blocked`."
    is_pending: Its input has changed since it was published, and feeds nothing until it is restated.
    blocked_because: Why the gate blocked it, or blocked its restatement.
    release: Its current record.
  teachers:
    about: Dimension. A row for each teacher.
    teacher: The teacher's id.
    name: The name in teachers.csv, if any.
    department: Where most of their latest term's classes are.
  courses:
    about: Dimension. A row for each course code.
    course: The course's code.
    department: Its department in its latest term.
  departments:
    about: Dimension. A row for each department.
    department: The department's id.
  items:
    about: Dimension. The questionnaire, a row for each term and item.
    item: The item's name.
    version: Changes when the item's wording, scale or dimension does.
    dimension: "`TE`, `SS`, `CF`, `CR`, `overall`, or `context`, which is never scored."
    low: The lowest option, as asked.
    high: The highest option, as asked.
    best: Which option is best; `high`, `low` or `middle`.
    text: The question.
    is_answered: Some class has visible answers to it.
    is_comparable: The term before had answers to this very version.
  class_scores:
    about: The record. A row for each term, section and teacher, hidden classes included. Intervals are 90% by default.
  teacher_scores:
    about: The record, pooled by answer over a teacher's classes. A row for each term and teacher.
    department: Where most of the teacher's classes are. Joins `departments`.
  department_scores:
    about: The record, pooled by answer over a department's classes. A row for each term and department.
  class_listings:
    about: Finds a cross-listed class under any of its codes. A row for each term, code and teacher, so do not sum it.
    section: Any of the class's codes.
    scored_as: The code under which the other views have it.
  item_results:
    about: Visible answers. A row for each term, section, teacher, rater group, item and stage.
    not_applicable: How many chose N/A. They are in no mean.
    interpolated_median: The median, spread evenly within its option.
    dispersion: From 0, where all agree, to 1, where they are split between the two ends.
    distribution: How many chose each option as it was asked, from `low` up.
  response_rates:
    about: A row for each class of an open or published term.
  score_breakdown:
    about: How each `tae` adds up. A row for each term, unit, criterion and rater group.
    score: The group's mean on the criterion.
    weight: Its share of `tae`. A unit's weights sum to 1.
    contribution: Score times weight. A unit's contributions sum to its `tae` exactly.
  stage_scores:
    about: Mid-term and final scores, kept apart. A row for each term, unit and stage.
  part_scores:
    about: Final scores from the classroom or the extracurricular items alone. A row for each term, unit and part.
  indicator_scores:
    about: A row for each term, unit and node of the indicator hierarchy.
    depth: The node's level, from 1 to 3.
  criteria:
    about: A row for each term and criterion.
    kind: "`dimension` or `indicator`."
    weight: Its weight in `tae`. Null for the kind that `tae` is not made of.
    grey_degree: How closely it goes with `overall` across teachers. Association, not cause.
  teacher_insights:
    about: Standing, advice and the GM(1,1) trend. A row for each term and scored teacher.
    standing: The grey projection on the department's best scores, up to 1.
    rank: The place by `standing` in the department. Show it only with its interval.
    rank_best: The best rank that the evidence allows.
    rank_worst: The worst rank that the evidence allows.
    rank_out_of: How many teachers were ranked.
    strengths: The criteria that stand highest against the campus.
    most_to_gain: The criteria with the most room to rise, weighted by their grey degree.
    trend_terms: How many of the teacher's latest terms the trend rests on, 8 at most.
    trend_status: "`fitted`, or why not; `too_short` means fewer than four terms."
    trend_growth: The fitted change from one term to the next, as a share.
    trend_next: The trend's next value. `forecasts` is the better guide.
    is_trend_clipped: That value was brought back onto the scale.
    is_trend_smooth: The series passes the level-ratio check.
    trend_mape: The fit's mean absolute relative error.
    trend_spread_ratio: The residuals' spread over the series' spread.
    trend_small_error_share: The share of small residuals.
    trend_fit_level: From 1 (good) to 4 (fails), the worse of those two checks.
    trend_error: The trend's past one-step error.
    last_value_error: The same error for repeating the last value.
    mean_error: The same error for the running mean.
  teacher_profiles:
    about: The profile in teachers.csv beside the scores. A row for each term and teacher who has one.
    experience_years: Years of teaching.
    education: The highest degree.
    workload: The workload, in the campus's own unit.
    leadership: The leading role, if any.
  driver_models:
    about: The GM(1,N) model of `overall` on the dimensions, pooled over teachers. A row for each term and dimension.
    dimension: The driver. Null where no model could be fitted.
    coefficient: The driver's coefficient.
    influence: Its share of the coefficients after scaling. Association, not cause.
    development: The model's development coefficient.
    count_equations: How many equations it was fitted on.
    mape: The fit's mean absolute relative error.
    spread_ratio: The residuals' spread over the series' spread.
    small_error_share: The share of small residuals.
    fit_level: From 1 (good) to 4 (fails).
  norms:
    about: How class scores are spread, each class counting once. A row for each term, department and measure.
    department: The department, or null for the campus.
    measure: The column of `class_scores` that it describes.
    p10: The 10th percentile.
    p25: The lower quartile.
    median: The median.
    p75: The upper quartile.
    p90: The 90th percentile.
  item_norms:
    about: Each item's final answers, pooled. A row for each term, department, rater group and item.
    department: The department, or null for the campus.
  reliability:
    about: Whether rater groups agree, and items hang together. A row for each term, statistic and set of groups.
    statistic: "`chi_square`, `friedman`, `icc`, `fleiss_kappa` or `cronbach_alpha`."
    raters: The groups compared.
    value: The statistic. Null where it is undefined.
    low: The lower end of the ICC's 95% interval.
    high: The upper end of the ICC's 95% interval.
    df: Degrees of freedom.
    p_value: The test's p-value. A large one does not show agreement.
    count_rows: How many teachers, or for alpha complete forms, it rests on.
    count_dropped: Teachers left out because a group did not rate them.
  comment_results:
    about: Written comments, counted. A row for each class, rater group, stage and theme, above the same threshold as answers.
    theme: The theme, or null for all themes together.
    model: The pretrained model that read them.
  classroom_feedback:
    about: The CF score beside the students' final comments. A row for each term, section and teacher.
  forecasts:
    about: Model output. The `overall` expected before a term's feedback. A row for each term, section, teacher and model.
    predicted: The expected `overall`.
    low: The lower end of its 90% interval.
    high: The upper end of its 90% interval.
  assessments:
    about: Model output. `overall` as inferred from a class's other items. A row for each term, section, teacher and model.
    predicted: The inferred `overall`.
    grade: Its grade, from 1 to 5.
  model_flags:
    about: Model output. Prompts for a conversation. A row for each term, flag, and class or teacher.
    section: The section, or null for a flag on a teacher.
    flag: "`far_below_forecast`, `far_above_forecast` or `may_need_support`."
    size: The gap from the forecast, or the teacher's change a year.
  model_runs:
    about: Each time the models were judged. A row for each run, task and model.
    task: "`forecast` or `assessment`."
    status: "`ready` or `skipped`."
    is_chosen: Its output is the one marked as chosen.
    reason: Why it was chosen or skipped.
    held_out_classes: How many classes it was judged on.
    rmse: Its root mean squared error on them.
    bias: Its mean prediction less the mean result.
    accuracy: The share of them whose grade it got right.
    trained_through: The last term that it learnt.
    training_classes: How many scored classes it could learn from.
    count_updates: How many runs have built on it since it was trained afresh.
    data_hash: The SHA-256 of its training data.
    sha256: The SHA-256 of its stored weights.
    seed: The random seed.
    settings: The `models` settings.
    device: "`cpu` or `cuda`."
    seconds: How long it trained.
    card: Its model card, with errors by class size, department, experience and any group column.
  releases:
    about: A row for each release, current or not.
    release: The release's number.
    kind: "`record`, `interim`, `forecast`, `steady`, `assessment` or `comments`."
    is_current: The views show it.
    action: "`publish` or `restate`."
    reason: Why the term was restated.
    actor: The account that ran it.
    published_at: When it was first published.
    code_version: The version of termscore.
    delivery_id: The delivery of input that it was made from.
    delivery_hash: The SHA-256 of that delivery.
    content_hash: The SHA-256 of its rows, input and policy.
    chain_hash: The hash of the chain up to and including it.
  validation_results:
    about: A row for each run, term and check. It holds no answer.
    validated_at: When the run began.
    term: The term. Null for a dbt test, which covers all that the run built.
    suite: "`dbt`, or the table that the expectation is about."
    expectation: The check's technical name.
    subject: The items at fault, if any.
    severity: "`warn` or `block`."
    success: The check was met.
    observed: The figure that was judged, or the number of rows at fault.
    meaning: What the check expects, in plain words.
    advice: What to do if it is not met.
