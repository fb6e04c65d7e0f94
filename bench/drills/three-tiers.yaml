# One of the fabrics on which bench/drills.py scores the diagnosis.
format: 1
name: Three tiers
servers:
  host: { count: 64, nic_speed: 200G }
fabrics:
  compute:
    switch: { ports: 8, speed: 200G, buffer: 8MB }
    topology: { kind: fat-tree, tiers: 3 }
