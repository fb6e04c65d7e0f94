# For: closwright agent --prometheus http://127.0.0.1:9090 --mapping mapping.yaml
# Names and labels differ between sites: see that each series exists in yours. docs/collect.md lists the keys.
metrics:
  # GPUs, from dcgm-exporter.
  - {metric: gpu_busy, series: DCGM_FI_DEV_GPU_UTIL, device: Hostname, port: gpu, port_prefix: gpu, scale: 0.01}
  - {metric: gpu_clock_mhz, series: DCGM_FI_DEV_SM_CLOCK, device: Hostname, port: gpu, port_prefix: gpu}
  - {metric: gpu_celsius, series: DCGM_FI_DEV_GPU_TEMP, device: Hostname, port: gpu, port_prefix: gpu}
  # Switches, from snmp_exporter's if_mib.
  - {metric: tx_bytes, series: ifHCOutOctets, device: instance, port: ifName}
  - {metric: rx_bytes, series: ifHCInOctets, device: instance, port: ifName}
  - {metric: tx_discards, series: ifOutDiscards, device: instance, port: ifName}
  - {metric: rx_discards, series: ifInDiscards, device: instance, port: ifName}
  - {metric: rx_errors, series: ifInErrors, device: instance, port: ifName}
  - {metric: speed_gbps, series: ifHighSpeed, device: instance, port: ifName, scale: 0.001}
