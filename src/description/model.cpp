#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "description/catalogue.hpp"
#include "description/declarations.hpp"
#include "description/hugging_face.hpp"

namespace closwright::description {
namespace {

// Low enough that a count of parameters fits in 64 bits.
constexpr int widest = 262'144;
constexpr int most_parts = 4096;

bool is_path(const std::string& name) {
  return name.find('/') != std::string::npos || base::lower(name).ends_with(".json");
}

RecordKeys::Expander from_name() {
  return [catalogue = from_catalogue("models.yaml", "name")](const Value& value) {
    const Node* name = value.node.find("name");
    if (name == nullptr || !is_path(name->text)) return catalogue(value);
    const std::filesystem::path path = types::file().read(value.child(*name));
    return overlay(read_hugging_face(path, value.reading.findings), value.node);
  };
}

void refuse_without(const Value& value, const char* needed, std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    if (!value.has(key)) continue;
    value.fail_at(key, fmt::format("it means nothing without '{}'", needed),
                  fmt::format("Add '{}', or remove it.", needed));
  }
}

void settle_attention(Model& model, const Value& value) {
  if (model.head_dim == 0 && model.hidden % model.heads != 0) {
    value.fail_at("heads", fmt::format("{} heads do not divide a width of {}", model.heads, model.hidden),
                  "Change one of the two, or give 'head_dim'.");
  }
  if (model.head_dim == 0) model.head_dim = model.hidden / model.heads;
  if (model.value_dim == 0) model.value_dim = model.head_dim;
  if (model.kv_heads == 0) model.kv_heads = model.heads;
  if (model.heads % model.kv_heads != 0) {
    value.fail_at("kv_heads", fmt::format("{} heads cannot share {} evenly", model.heads, model.kv_heads),
                  "Make 'heads' a multiple of 'kv_heads'.");
  }
  if (!model.latent()) refuse_without(value, "kv_rank", {"q_rank", "rope_dim"});
  if (model.latent() && model.kv_heads != model.heads) {
    value.fail_at("kv_heads", "latent attention gives every head its own keys", "Remove it.");
  }
}

void settle_experts(Model& model, const Value& value) {
  if (model.experts == 0) {
    refuse_without(value, "experts",
                   {"experts_per_token", "shared_experts", "expert_ffn", "dense_layers", "router_bias"});
    model.dense_layers = model.layers;
    return;
  }
  if (model.experts_per_token == 0 || model.experts_per_token > model.experts) {
    value.fail_at("experts_per_token", fmt::format("a token must go to 1 to {} experts", model.experts),
                  "Say to how many, as in 'experts_per_token: 2'.");
  }
  if (model.dense_layers >= model.layers) {
    value.fail_at("dense_layers", fmt::format("it leaves none of the {} layers for experts", model.layers),
                  "Lower it.");
  }
  if (model.expert_ffn == 0) model.expert_ffn = model.ffn;
}

void settle(Model& model, const Value& value) {
  if (model.ffn == 0 && model.gated) {
    value.fail("a gated MLP has no customary width", "Add it, as in 'ffn: 28672'.");
  }
  if (model.ffn == 0) model.ffn = 4 * model.hidden;
  if (!value.has("biases")) model.biases = !model.gated;
  if (!value.has("qkv_biases")) model.qkv_biases = model.biases;
  if (!value.has("dropout")) model.dropout = !model.gated;
  if (!value.has("tied_embeddings")) model.tied_embeddings = !model.gated;
  settle_attention(model, value);
  settle_experts(model, value);
}

}  // namespace

Type<Precision> precision_type() {
  return types::choice<Precision>({{"bf16", Precision::bf16}, {"fp8", Precision::fp8}});
}

Type<Model> model_type() {
  const Type<int> width = types::integer(1, widest);
  const Type<int> count = types::integer(1, most_parts);
  const Type<int> any_count = types::integer(0, most_parts);
  const Type<bool> flag = types::boolean();
  const Fallback as_gpt = derived("true unless `gated`");
  static const std::string name_help =
      fmt::format("One of {}, or the path of a Hugging Face config.json. Keys beside it override it.",
                  base::join(catalogue_names("models.yaml"), "and"));
  return Record<Model>()
      .short_form("name")
      .expand(from_name())
      .key("name", &Model::name, types::text(), derived(), name_help.c_str())
      .key("layers", &Model::layers, count, required(), "Transformer layers.")
      .key("hidden", &Model::hidden, width, required(), "The width between layers.")
      .key("heads", &Model::heads, count, required(), "Attention heads.")
      .key("vocab", &Model::vocab, types::integer(1, 16'777'216), required(), "The size of the vocabulary.")
      .key("kv_heads", &Model::kv_heads, count, derived("`heads`"), "Heads of keys and values.")
      .key("head_dim", &Model::head_dim, count, derived("`hidden` / `heads`"),
           "The width of a head's queries and keys, without `rope_dim`.")
      .key("value_dim", &Model::value_dim, count, derived("`head_dim`"), "The width of a head's values.")
      .key("ffn", &Model::ffn, width, derived("4 x `hidden`"), "The inner width of a dense MLP.")
      .key("gated", &Model::gated, flag, preset("false"),
           "Whether an MLP has a third matrix, as with SwiGLU.")
      .key("biases", &Model::biases, flag, as_gpt, "Whether matrices and norms have biases.")
      .key("qkv_biases", &Model::qkv_biases, flag, derived("`biases`"),
           "The same for queries, keys and values.")
      .key("dropout", &Model::dropout, flag, as_gpt, "Whether it is trained with dropout.")
      .key("tied_embeddings", &Model::tied_embeddings, flag, as_gpt,
           "Whether input and output share a matrix.")
      .key("qk_norm", &Model::qk_norm, flag, preset("false"), "Whether queries and keys are normalised.")
      .key("positions", &Model::positions, types::integer(0, 16'777'216), preset("0"),
           "Learned position embeddings.")
      .key("experts", &Model::experts, count, derived("a dense model"), "Routed experts in a layer.")
      .key("experts_per_token", &Model::experts_per_token, count, derived(),
           "How many of them a token goes to.")
      .key("shared_experts", &Model::shared_experts, any_count, preset("0"),
           "Experts that every token goes to.")
      .key("expert_ffn", &Model::expert_ffn, width, derived("`ffn`"), "The inner width of an expert.")
      .key("dense_layers", &Model::dense_layers, any_count, preset("0"),
           "Layers without experts, which come first.")
      .key("router_bias", &Model::router_bias, flag, preset("false"),
           "Whether the router has a bias for each expert.")
      .key("kv_rank", &Model::kv_rank, width, derived("no latent attention"),
           "The width to which latent attention (MLA) compresses keys and values.")
      .key("q_rank", &Model::q_rank, width, derived("not compressed"), "The same for queries.")
      .key("rope_dim", &Model::rope_dim, any_count, preset("0"),
           "With latent attention, the part of a key that carries its position.")
      .remark("source", types::text(), derived(), "Where these figures come from.")
      .then(settle)
      .type();
}

}  // namespace closwright::description
