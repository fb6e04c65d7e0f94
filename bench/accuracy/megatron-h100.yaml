# Megatron-Core with all communication overlapped. Its table gives no network, microbatch or interleaving.
# Assumed: InfiniBand, no interleaving, microbatches of 1 in a pipeline, and a single one without.
format: 1
servers:
  gpu: { model: dgx-h100, count: 6 }
fabrics:
  net:
    transport: infiniband
    switch: qm9700
    topology: { kind: rail-optimized }
jobs:
  run:
    training:
      model: { layers: 24, hidden: 2048, heads: 16, vocab: 131072 }
      seq_len: 4096
      global_batch: 192
      sequence_parallel: true
      zero: 1
      overlap: { tp: true }
