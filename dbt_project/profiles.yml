# termscore fills these in from the workspace's database URL.
termscore:
  target: workspace
  outputs:
    workspace:
      type: postgres
      host: "{{ env_var('TERMSCORE_DBT_HOST') }}"
      port: "{{ env_var('TERMSCORE_DBT_PORT') | int }}"
      dbname: "{{ env_var('TERMSCORE_DBT_DATABASE') }}"
      user: "{{ env_var('TERMSCORE_DBT_USER') }}"
      password: "{{ env_var('DBT_ENV_SECRET_PASSWORD') }}"
      schema: "{{ env_var('TERMSCORE_DBT_SCHEMA') }}"
      threads: 2
