# One of the fabrics on which bench/drills.py scores the diagnosis.
format: 1
name: A torus with one lane, which can deadlock
servers:
  host: { count: 25, nic_speed: 100G }
fabrics:
  compute:
    switch: { ports: 8, speed: 100G, buffer: 4MB }
    topology: { kind: torus, dimensions: [5, 5] }
    virtual_lanes: 1
