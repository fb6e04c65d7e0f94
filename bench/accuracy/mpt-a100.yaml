# MosaicML's MPT with fully sharded data parallelism, on 1,600 Gb/s of RoCE for each server. The tree is assumed.
# The widths are not checked against a source, but give its count of parameters.
format: 1
servers:
  gpu: { model: dgx-a100, gpu: a100-40gb, count: 8 }
fabrics:
  net:
    transport: roce
    switch: { ports: 64, speed: 200G }
    topology: { kind: rail-optimized }
jobs:
  run:
    training:
      model: { layers: 40, hidden: 5120, heads: 40, vocab: 50368, dropout: false }
      seq_len: 2048
      global_batch: 1024
      micro_batch: 16
      recompute: full
      zero: 3
