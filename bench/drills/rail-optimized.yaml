# One of the fabrics on which bench/drills.py scores the diagnosis.
format: 1
name: Rail-optimized RoCE
servers:
  gpu: { model: dgx-h100, count: 16 }
fabrics:
  compute:
    switch: { ports: 16, speed: 400G, buffer: 16MB }
    topology: { kind: rail-optimized }
