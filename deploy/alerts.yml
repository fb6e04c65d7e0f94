# Prometheus rules for the agents' metrics. They tell of symptoms; 'closwright serve' names causes.
# Check them with: promtool test rules tests/lab/alerts_test.yml
groups:
  - name: closwright
    rules:
      - alert: FabricLinkDown
        expr: closwright_up == 0 and max_over_time(closwright_up[1d]) == 1
        for: 2m
        labels: {severity: error}
        annotations:
          summary: "{{ $labels.device }} {{ $labels.port }} has gone down."
      - alert: FabricLinkFlapping
        expr: closwright_link_downs_total - min_over_time(closwright_link_downs_total[10m]) >= 2 and resets(closwright_link_downs_total[10m]) == 0
        labels: {severity: error}
        annotations:
          summary: "{{ $labels.device }} {{ $labels.port }} lost its link twice or more in 10 minutes."
      - alert: FabricPortPaused
        expr: rate(closwright_paused_us_total[2m]) > 0.5e6
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} {{ $labels.port }} is kept from sending for over half the time."
      - alert: FabricReceiveErrors
        expr: increase(closwright_rx_errors_total[10m]) > 6 or increase(closwright_fec_uncorrected_total[10m]) > 6
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} {{ $labels.port }} receives damaged packets."
      - alert: FabricLightLow
        expr: closwright_rx_power_dbm < -10 and closwright_up == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} {{ $labels.port }} receives less than -10 dBm."
      - alert: FabricProbesLost
        expr: rate(closwright_probes_lost_total[5m]) / rate(closwright_probes_sent_total[5m]) > 0.01
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} {{ $labels.port }} loses over 1% of its probes."
      - alert: FabricAgentSilent
        expr: time() - max_over_time(closwright_agent_last_report_timestamp_seconds[1d]) > 300
        labels: {severity: warning}
        annotations:
          summary: "The agent at {{ $labels.instance }} has not reported for 5 minutes."
      - alert: FabricAgentDropping
        expr: increase(closwright_agent_dropped_batches_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "The agent at {{ $labels.instance }} drops reports that the server does not take."
