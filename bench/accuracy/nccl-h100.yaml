# nccl-tests on DGX H100 with eight rails of InfiniBand.
format: 1
servers:
  gpu: { model: dgx-h100, count: 1 }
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
