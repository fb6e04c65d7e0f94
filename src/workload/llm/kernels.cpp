#include "workload/llm/kernels.hpp"

#include <algorithm>
#include <cmath>

namespace closwright::workload::llm {
namespace {

using Kind = Kernel::Kind;

constexpr double value_bytes = 2;  // Activations are BF16 whatever the matrix products use.

class Lister {
 public:
  Lister(const Model& model, const Batch& batch, const Execution& how)
      : model_(model), batch_(batch), how_(how), tp_(how.tp), hidden_(model.hidden) {}

  std::vector<Kernel> layer(bool sparse) && {
    norm_and_residual();
    model_.latent() ? latent_projections() : projections();
    how_.flash_attention ? fused_attention() : plain_attention();
    matmul(batch_.tokens, heads() * model_.value_dim, hidden_);
    norm_and_residual();
    sparse ? experts() : mlp(batch_.tokens, model_.ffn);
    return std::move(kernels_);
  }

  std::vector<Kernel> head() && {
    const double logits = model_.vocab / tp_;
    elementwise(2 * unsplit_values());
    matmul(batch_.tokens, hidden_, logits);
    // The loss widens the logits to FP32 (three values' worth), then reads and writes them twice.
    elementwise(batch_.tokens * logits * (how_.training ? 11 : 1));
    return std::move(kernels_);
  }

 private:
  [[nodiscard]] double heads() const { return model_.heads / tp_; }
  [[nodiscard]] double kv_heads() const { return std::max(1.0, model_.kv_heads / tp_); }
  [[nodiscard]] double key_dim() const { return model_.head_dim + model_.rope_dim; }
  [[nodiscard]] bool drops() const { return how_.training && model_.dropout; }

  /// Between the split matrices every GPU holds every token, unless the sequence is split there.
  [[nodiscard]] double unsplit_tokens() const { return batch_.tokens / (how_.sequence_parallel ? tp_ : 1); }
  [[nodiscard]] double unsplit_values() const { return unsplit_tokens() * hidden_; }

  void elementwise(double values) { kernels_.push_back({Kind::elementwise, 0, values * value_bytes}); }

  /// `rows` in all, against `matrices` different ones.
  void matmul(double rows, double inputs, double outputs, double matrices = 1) {
    const bool fp8 = how_.precision == Precision::fp8;
    if (fp8) elementwise(1.5 * rows * inputs);  // Casts the input.
    const double read = (rows + matrices * outputs) * inputs * bytes_of(how_.precision);
    kernels_.push_back({fp8 ? Kind::fp8_matmul : Kind::matmul, 2 * rows * inputs * outputs,
                        read + rows * outputs * value_bytes});
  }

  void norm_and_residual() {
    elementwise(2 * unsplit_values());
    elementwise((drops() ? 3.5 : 3) * unsplit_values());
  }

  void projections() {
    const double rotated = (heads() + kv_heads()) * model_.head_dim;
    matmul(batch_.tokens, hidden_, rotated + kv_heads() * model_.value_dim);
    // Rotary positions, or else the change of layout that attention needs.
    elementwise(2 * batch_.tokens * rotated);
    if (model_.qk_norm) elementwise(2 * batch_.tokens * rotated);
  }

  void latent_projections() {
    matmul(unsplit_tokens(), hidden_, model_.q_rank + model_.kv_rank + model_.rope_dim);
    matmul(batch_.tokens, model_.q_rank > 0 ? model_.q_rank : hidden_, heads() * key_dim());
    matmul(batch_.tokens, model_.kv_rank, heads() * (model_.head_dim + model_.value_dim));
    elementwise(2 * batch_.tokens * heads() * key_dim());
  }

  /// Queries, keys, values and the output, once each.
  [[nodiscard]] double attention_bytes() const {
    const double cached =
        batch_.cached * static_cast<double>(kv_bytes_per_token(model_, how_.cache_precision)) / model_.layers;
    return batch_.tokens * (heads() + kv_heads()) * (key_dim() + model_.value_dim) * value_bytes +
           cached * kv_share(model_, how_.tp);
  }

  void fused_attention() {
    // Against a latent cache, heads work on the compressed vectors themselves, which are wider.
    const bool absorbed = model_.latent() && batch_.cached > batch_.tokens * batch_.context / 2;
    const double width = absorbed ? 2.0 * model_.kv_rank + model_.rope_dim : key_dim() + model_.value_dim;
    kernels_.push_back(
        {Kind::fused_attention, 2 * batch_.tokens * batch_.context * heads() * width, attention_bytes()});
  }

  void plain_attention() {
    // It works out the masked half of the scores too, and keeps them all in memory.
    const double scores =
        heads() * std::max(batch_.cached, 2 * batch_.tokens * batch_.context - batch_.cached);
    const double bytes = scores * value_bytes + attention_bytes() / 2;
    kernels_.push_back({Kind::scores, 2 * scores * key_dim(), bytes});
    kernels_.push_back({Kind::softmax, 0, 2 * scores * value_bytes});
    if (drops()) kernels_.push_back({Kind::softmax, 0, 2.5 * scores * value_bytes});
    kernels_.push_back({Kind::scores, 2 * scores * model_.value_dim, bytes});
  }

  void mlp(double rows, double width, double matrices = 1) {
    const double inner = width / tp_;
    const double branches = model_.gated ? 2 : 1;
    matmul(rows, hidden_, branches * inner, matrices);
    elementwise(rows * (branches + 1) * inner);
    matmul(rows, inner, hidden_, matrices);
  }

  void experts() {
    const double rows = batch_.tokens * model_.experts_per_token;
    // A small batch leaves some experts without a token, and their weights unread.
    const double passed_over = 1 - static_cast<double>(model_.experts_per_token) / model_.experts;
    const double busy = (1 - std::pow(passed_over, batch_.tokens * how_.ep)) * model_.experts / how_.ep;
    matmul(unsplit_tokens(), hidden_, model_.experts);
    elementwise(2 * model_.experts_per_token * unsplit_values());  // Sorts the tokens by expert.
    mlp(rows, model_.expert_ffn, busy);
    elementwise((model_.experts_per_token + 1) * unsplit_values());  // Sums the experts' answers.
    if (model_.shared_experts > 0) mlp(batch_.tokens, 1.0 * model_.shared_experts * model_.expert_ffn);
  }

  const Model& model_;
  Batch batch_;
  Execution how_;
  double tp_;
  double hidden_;
  std::vector<Kernel> kernels_;
};

}  // namespace

std::vector<Kernel> layer_kernels(const Model& model, bool sparse, const Batch& batch, const Execution& how) {
  return Lister(model, batch, how).layer(sparse);
}

std::vector<Kernel> head_kernels(const Model& model, double tokens, const Execution& how) {
  Execution wide = how;
  wide.precision = Precision::bf16;  // FP8 recipes spare the logits.
  return Lister(model, {tokens}, wide).head();
}

}  // namespace closwright::workload::llm
