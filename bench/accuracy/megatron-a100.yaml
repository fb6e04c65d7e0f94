# Megatron-LM of 2021 on Selene. That it recomputed whole layers, and reduced gradients only after the
# backward pass, is not checked against a source.
format: 1
servers:
  gpu: { model: dgx-a100, count: 4 }
fabrics:
  net:
    transport: infiniband
    switch: qm8700
    topology: { kind: rail-optimized }
jobs:
  run:
    training:
      model: { layers: 24, hidden: 2304, heads: 24, vocab: 51200 }
      seq_len: 2048
      global_batch: 512
      micro_batch: 16
      recompute: full
      flash_attention: false
      overlap: { dp: false, pp: false }
