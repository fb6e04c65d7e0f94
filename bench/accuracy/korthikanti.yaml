# Korthikanti et al., "Reducing Activation Recomputation in Large Transformer Models", on Selene.
format: 1
servers:
  gpu: { model: dgx-a100, count: 1 }
fabrics:
  net:
    transport: infiniband
    switch: qm8700
    topology: { kind: rail-optimized }
jobs:
  run:
    training:
      model: { layers: 48, hidden: 6144, heads: 64, vocab: 51200 }
      seq_len: 2048
      global_batch: 4
      tp: 8
      recompute: full
      flash_attention: false
