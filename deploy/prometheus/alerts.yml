# Every server reports the whole service, hence `max`.
groups:
  - name: proofhouse
    rules:
      - record: proofhouse_wanted_slots
        expr: sum(max by (state) (proofhouse_steps))

      - alert: ProofhouseDown
        expr: absent(proofhouse_alarms)
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "No server gives its metrics. Check the servers, Postgres, and the token of the scrape." }

      - alert: ProofhouseAlarm
        expr: max(proofhouse_alarms) > 0
        labels: { severity: critical }
        annotations: { summary: "An alarm is open. The dashboard has it." }

      - alert: ProofhouseNoWorker
        expr: max(proofhouse_slots{state="ready"}) == 0
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "No worker can take work." }

      - alert: ProofhouseStalled
        expr: max(proofhouse_submissions) > 0 and max(proofhouse_steps{state="running"}) == 0
        for: 10m
        labels: { severity: critical }
        annotations: { summary: "Submissions wait, and no step runs. Check the workers' image and version." }

      - alert: ProofhouseWorkerInTrouble
        expr: max(proofhouse_workers{state="in_trouble"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "A worker takes no work. The operations page says why." }

      - alert: ProofhouseLongWait
        expr: max(proofhouse_longest_wait_seconds) > 6 * 3600
        labels: { severity: warning }
        annotations: { summary: "A submission has been queued for six hours." }

      - alert: ProofhouseNotJudged
        expr: max(increase(proofhouse_verdicts_total{verdict="error"}[30m])) > 5
        labels: { severity: warning }
        annotations: { summary: "Several proofs could not be judged." }

      - alert: ProofhouseFailingRequests
        expr: sum(rate(proofhouse_http_requests_total{status=~"5.."}[5m])) / sum(rate(proofhouse_http_requests_total[5m])) > 0.05
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "More than one request in twenty fails." }

      - alert: ProofhouseCatalogStale
        expr: max(proofhouse_catalog_stale) > 0
        for: 30m
        labels: { severity: warning }
        annotations: { summary: "The catalog's newest commit cannot be fetched or used." }

      - alert: ProofhouseRedisDown
        expr: min(proofhouse_redis_up) == 0
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "There is no live output, and rate limits hold for each server alone." }
