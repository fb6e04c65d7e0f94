# NVIDIA's NeMo benchmarks of DGX H100 in BF16. Assumed: ZeRO-1 and overlap of tensor parallelism.
format: 1
servers:
  gpu: { model: dgx-h100, count: 8 }
fabrics:
  net:
    transport: infiniband
    switch: qm9700
    topology: { kind: rail-optimized }
jobs:
  run:
    training:
      model: llama3-70b
      seq_len: 8192
      global_batch: 128
      tp: 4
      pp: 4
      cp: 2
      interleave: 5
      sequence_parallel: true
      zero: 1
      overlap: { tp: true }
