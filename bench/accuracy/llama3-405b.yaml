# Llama 3 405B on Meta's RoCE cluster, whose pods of 3,072 GPUs are joined at 1:7; the pods here are larger.
# Assumed: one layer in a chunk, ZeRO-1, and no overlap of tensor parallelism.
format: 1
servers:
  gpu: { model: dgx-h100, count: 1024 }
fabrics:
  net:
    transport: roce
    switch: { ports: 128, speed: 400G }
    topology: { kind: fat-tree, tiers: 3, core_oversubscription: 7 }
    load_balancing: spray # In place of its 16 flows for each pair and its tuned hash.
jobs:
  run:
    training:
      model: llama3-405b
      seq_len: 8192
      global_batch: 2048
      tp: 8
      pp: 16
      interleave: 8
      sequence_parallel: true
      zero: 1
