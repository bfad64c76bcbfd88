slice_name: Composite score by department
viz_type: echarts_timeseries_line
params:
  viz_type: echarts_timeseries_line
  x_axis: starts_on
  x_axis_time_format: '%b %Y'
  metrics: [composite]
  groupby: [department]
  markerEnabled: true
  truncateYAxis: true
  y_axis_format: .2f
  show_legend: true
uuid: c537cdec-ed76-5477-a663-e12516b31509
dataset_uuid: 41d22b5c-531d-557a-8e3a-8e574044fdd5
version: 1.0.0
