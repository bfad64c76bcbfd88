slice_name: Teachers' grades by term
viz_type: echarts_timeseries_bar
params:
  viz_type: echarts_timeseries_bar
  x_axis: starts_on
  x_axis_time_format: '%b %Y'
  metrics: [teachers]
  groupby: [grade]
  stack: Stack
  show_legend: true
  adhoc_filters:
  - {expressionType: SIMPLE, clause: WHERE, subject: grade, operator: IS NOT NULL}
uuid: 94816064-b301-57d2-a5e9-16445c8a94a1
dataset_uuid: 128a2a73-c223-5d7d-a6ef-88cfb21803a2
version: 1.0.0
