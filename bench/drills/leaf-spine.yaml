# One of the fabrics on which bench/drills.py scores the diagnosis.
format: 1
name: Leaf-spine, oversubscribed
servers:
  host: { count: 64, nic_speed: 100G }
fabrics:
  compute:
    switch: { ports: 12, speed: 100G, buffer: 4MB }
    topology: { kind: fat-tree, tiers: 2, oversubscription: 2 }
