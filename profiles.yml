nextbest:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      # The database holds the history, so it stays beside this file wherever dbt is run from.
      path: "{{ env_var('NEXTBEST_DB', '') or flags.PROFILES_DIR ~ '/nextbest.duckdb' }}"
      # Each model uses the cores itself, and two large ones at once could run out of memory.
      threads: 1
      # Stops with a plain message if the database file is damaged.
      plugins:
        - module: nextbest.dbt_plugin
      config_options:
        TimeZone: UTC
        autoinstall_known_extensions: false
        preserve_insertion_order: false
        # The operating system caches the input files already.
        enable_external_file_cache: false
        parquet_metadata_cache: true
        memory_limit: "{{ env_var('NEXTBEST_MEMORY', '2GB') }}"
    # Needs Java and the `spark` extra. docs/spark.md says how to point it at a cluster.
    spark:
      type: plainspark
      method: session
      host: localhost
      schema: nextbest
      path: "{{ env_var('NEXTBEST_SPARK_DIR', 'nextbest.spark') }}"
      threads: 2
      server_side_parameters:
        spark.master: "{{ env_var('NEXTBEST_SPARK_MASTER', 'local[*]') }}"
        spark.driver.memory: "{{ env_var('NEXTBEST_MEMORY', '2GB') | upper | replace('B', '') }}"
        spark.driver.host: "{{ env_var('SPARK_LOCAL_IP', '127.0.0.1') }}"
        spark.driver.bindAddress: "{{ env_var('SPARK_LOCAL_IP', '127.0.0.1') }}"
        spark.ui.enabled: "false"
        spark.ui.showConsoleProgress: "false"
        spark.log.level: error
        # Working out constraints takes longer than running the project's wide queries.
        spark.sql.constraintPropagation.enabled: "false"
        # Every join and aggregate of a task takes a page, and the feature query has dozens.
        spark.buffer.pageSize: 2m
