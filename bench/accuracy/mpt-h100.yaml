# MosaicML's MPT with fully sharded data parallelism. Its network is not stated; InfiniBand is assumed.
# The widths are not checked against a source, but give its counts of parameters.
format: 1
servers:
  gpu: { model: dgx-h100, count: 16 }
fabrics:
  net:
    transport: infiniband
    switch: qm9700
    topology: { kind: rail-optimized }
jobs:
  run:
    training:
      model: { layers: 80, hidden: 8192, heads: 64, vocab: 50368, dropout: false }
      seq_len: 2048
      global_batch: 1024
      micro_batch: 8
      recompute: full
      zero: 3
