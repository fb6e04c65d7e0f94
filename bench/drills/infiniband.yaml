# One of the fabrics on which bench/drills.py scores the diagnosis.
format: 1
name: InfiniBand
servers:
  gpu: { model: dgx-h100, count: 12 }
fabrics:
  compute:
    transport: infiniband
    switch: qm9700
    topology: { kind: rail-optimized }
