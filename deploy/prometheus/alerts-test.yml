# For `promtool test rules`.
rule_files: [alerts.yml]
tests:
  - name: a busy service with two servers raises nothing
    interval: 1m
    input_series:
      - { series: 'proofhouse_alarms', values: 0+0x60 }
      - { series: 'proofhouse_slots{state="ready"}', values: 8+0x60 }
      - { series: 'proofhouse_submissions{state="running"}', values: 3+0x60 }
      - { series: 'proofhouse_steps{state="running",instance="a"}', values: 8+0x60 }
      - { series: 'proofhouse_steps{state="running",instance="b"}', values: 8+0x60 }
      - { series: 'proofhouse_steps{state="queued",instance="a"}', values: 30+0x60 }
      - { series: 'proofhouse_http_requests_total{status="200"}', values: 0+100x60 }
      - { series: 'proofhouse_http_requests_total{status="503"}', values: 0+1x60 }
    promql_expr_test:
      - { expr: 'ALERTS', eval_time: 45m, exp_samples: [] }
      - { expr: 'sum(proofhouse_wanted_slots)', eval_time: 45m, exp_samples: [{ labels: '{}', value: 38 }] }

  - name: each fault raises its alert
    interval: 1m
    input_series:
      - { series: 'proofhouse_alarms', values: 1+0x60 }
      - { series: 'proofhouse_slots{state="ready"}', values: 0+0x60 }
      - { series: 'proofhouse_workers{state="in_trouble"}', values: 1+0x60 }
      - { series: 'proofhouse_submissions{state="queued"}', values: 3+0x60 }
      - { series: 'proofhouse_steps{state="running"}', values: 0+0x60 }
      - { series: 'proofhouse_longest_wait_seconds', values: 30000+0x60 }
      - { series: 'proofhouse_verdicts_total{verdict="error"}', values: 0+1x60 }
      - { series: 'proofhouse_http_requests_total{status="503"}', values: 0+1x60 }
      - { series: 'proofhouse_catalog_stale', values: 1+0x60 }
      - { series: 'proofhouse_redis_up', values: 0+0x60 }
    promql_expr_test:
      - { expr: 'count(ALERTS{alertstate="firing"})', eval_time: 45m, exp_samples: [{ labels: '{}', value: 9 }] }
      - { expr: 'count(ALERTS{alertname="ProofhouseDown"})', eval_time: 90m, exp_samples: [{ labels: '{}', value: 1 }] }
