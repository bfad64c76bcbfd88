dashboard_title: Teaching feedback
slug: termscore
uuid: 7e5d580e-560c-5210-b660-18120d3c9c01
position:
  DASHBOARD_VERSION_KEY: v2
  ROOT_ID:
    id: ROOT_ID
    type: ROOT
    children: [GRID_ID]
  GRID_ID:
    id: GRID_ID
    type: GRID
    parents: [ROOT_ID]
    children: [ROW-0, ROW-1]
  ROW-0:
    id: ROW-0
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-composite, CHART-response_rate]
    meta: {background: BACKGROUND_TRANSPARENT}
  ROW-1:
    id: ROW-1
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-grades, CHART-teachers]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-composite:
    id: CHART-composite
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-0]
    children: []
    meta: {chartId: 1, uuid: c537cdec-ed76-5477-a663-e12516b31509, width: 6, height: 50}
  CHART-response_rate:
    id: CHART-response_rate
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-0]
    children: []
    meta: {chartId: 2, uuid: 87c0b62e-ec79-5c47-b3db-06948675fb85, width: 6, height: 50}
  CHART-grades:
    id: CHART-grades
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-1]
    children: []
    meta: {chartId: 3, uuid: 94816064-b301-57d2-a5e9-16445c8a94a1, width: 4, height: 50}
  CHART-teachers:
    id: CHART-teachers
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-1]
    children: []
    meta: {chartId: 4, uuid: cb6fc6ef-5cdd-5a94-9918-b0d910d7a817, width: 8, height: 50}
metadata:
  native_filter_configuration:
  - id: NATIVE_FILTER-department
    name: Department
    type: NATIVE_FILTER
    filterType: filter_select
    targets:
    - column: {name: department}
      datasetUuid: 41d22b5c-531d-557a-8e3a-8e574044fdd5
    controlValues: {multiSelect: true}
    cascadeParentIds: []
    defaultDataMask:
      filterState: {}
    scope:
      rootPath: [ROOT_ID]
      excluded: []
  - id: NATIVE_FILTER-term
    name: Term
    type: NATIVE_FILTER
    filterType: filter_select
    targets:
    - column: {name: term}
      datasetUuid: 41d22b5c-531d-557a-8e3a-8e574044fdd5
    controlValues: {multiSelect: true}
    cascadeParentIds: []
    defaultDataMask:
      filterState: {}
    scope:
      rootPath: [ROOT_ID]
      excluded: []
version: 1.0.0
