slice_name: Response rate by department
viz_type: echarts_timeseries_line
params:
  viz_type: echarts_timeseries_line
  x_axis: starts_on
  x_axis_time_format: '%b %Y'
  metrics: [rate]
  groupby: [department]
  markerEnabled: true
  truncateYAxis: true
  y_axis_format: .0%
  show_legend: true
uuid: 87c0b62e-ec79-5c47-b3db-06948675fb85
dataset_uuid: 41d22b5c-531d-557a-8e3a-8e574044fdd5
version: 1.0.0
