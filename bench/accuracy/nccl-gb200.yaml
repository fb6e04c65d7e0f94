# nccl-tests within one rack of GB200 NVL72.
format: 1
servers:
  gpu: { model: gb200-nvl72, count: 2 }
fabrics:
  net:
    transport: infiniband
    switch: qm9700
    topology: { kind: rail-optimized }
jobs:
  run:
    collective:
      op: all-reduce
      size: 1GiB
