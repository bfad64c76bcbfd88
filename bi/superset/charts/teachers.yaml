slice_name: Teachers, with intervals
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [term, department, teacher, responses, tae, tae_low, tae_high, is_reliable]
  order_by_cols: ['["starts_on", false]', '["teacher", true]']
  row_limit: 5000
  include_search: true
  show_cell_bars: false
  column_config:
    tae: {d3NumberFormat: .2f}
    tae_low: {d3NumberFormat: .2f}
    tae_high: {d3NumberFormat: .2f}
uuid: cb6fc6ef-5cdd-5a94-9918-b0d910d7a817
dataset_uuid: 128a2a73-c223-5d7d-a6ef-88cfb21803a2
version: 1.0.0
