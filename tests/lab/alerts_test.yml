# For promtool. At each metric, "bad" must fire and "good" must not.
rule_files: [../../deploy/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'closwright_up{device="bad"}', values: "1x4 0x10"}
      - {series: 'closwright_up{device="good"}', values: "0x15"}
      - {series: 'closwright_up{device="dim"}', values: "1x15"}
      - {series: 'closwright_rx_power_dbm{device="dim"}', values: "-12x15"}
      - {series: 'closwright_rx_power_dbm{device="good"}', values: "-40x15"}
      - {series: 'closwright_link_downs_total{device="bad"}', values: "5x8 6 7x5"}
      - {series: 'closwright_link_downs_total{device="good"}', values: "5x8 6x6"}
      - {series: 'closwright_paused_us_total{device="bad"}', values: "0+36000000x15"}
      - {series: 'closwright_paused_us_total{device="good"}', values: "0+24000000x15"}
      - {series: 'closwright_rx_errors_total{device="bad"}', values: "0+1x15"}
      - {series: 'closwright_rx_errors_total{device="good"}', values: "90x8 91x6"}
      - {series: 'closwright_probes_sent_total{device="bad"}', values: "0+1000x15"}
      - {series: 'closwright_probes_lost_total{device="bad"}', values: "0+20x15"}
      - {series: 'closwright_probes_sent_total{device="good"}', values: "0+1000x15"}
      - {series: 'closwright_probes_lost_total{device="good"}', values: "0+5x15"}
      - {series: 'closwright_agent_last_report_timestamp_seconds{device="bad"}', values: "0+60x5"}
      - {series: 'closwright_agent_last_report_timestamp_seconds{device="good"}', values: "0+60x15"}
      - {series: 'closwright_agent_dropped_batches_total{device="bad"}', values: "0+1x15"}
      - {series: 'closwright_agent_dropped_batches_total{device="good"}', values: "3x15"}
    promql_expr_test:
      - expr: count by (alertname, device) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="FabricLinkDown", device="bad"}', value: 1}
          - {labels: '{alertname="FabricLinkFlapping", device="bad"}', value: 1}
          - {labels: '{alertname="FabricPortPaused", device="bad"}', value: 1}
          - {labels: '{alertname="FabricReceiveErrors", device="bad"}', value: 1}
          - {labels: '{alertname="FabricLightLow", device="dim"}', value: 1}
          - {labels: '{alertname="FabricProbesLost", device="bad"}', value: 1}
          - {labels: '{alertname="FabricAgentSilent", device="bad"}', value: 1}
          - {labels: '{alertname="FabricAgentDropping", device="bad"}', value: 1}
