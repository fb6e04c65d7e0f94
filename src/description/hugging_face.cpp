#include "description/hugging_face.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/files.hpp"
#include "base/text.hpp"

namespace closwright::description {
namespace {

constexpr const char* by_numbers = "Give the model by its numbers: {layers, hidden, heads, vocab, ...}.";

/// What `model_type` implies, and the config therefore does not say.
struct Family {
  std::string_view name;
  const char* keys;
};

constexpr std::array<Family, 8> families{{{"llama", "{}"},
                                          {"mistral", "{}"},
                                          {"mixtral", "{}"},
                                          {"qwen2", "{qkv_biases: true}"},
                                          {"qwen3", "{qk_norm: true}"},
                                          {"qwen3_moe", "{qk_norm: true}"},
                                          {"deepseek_v2", "{}"},
                                          {"deepseek_v3", "{router_bias: true}"}}};

struct Synonym {
  const char* theirs;
  const char* ours;
  bool required = false;
};

/// Where two give the same key, the later wins.
constexpr std::array<Synonym, 21> synonyms{{{"num_hidden_layers", "layers", true},
                                            {"hidden_size", "hidden", true},
                                            {"num_attention_heads", "heads", true},
                                            {"vocab_size", "vocab", true},
                                            {"intermediate_size", "ffn", true},
                                            {"num_key_value_heads", "kv_heads"},
                                            {"head_dim", "head_dim"},
                                            {"qk_nope_head_dim", "head_dim"},
                                            {"tie_word_embeddings", "tied_embeddings"},
                                            {"attention_bias", "qkv_biases"},
                                            {"num_local_experts", "experts"},
                                            {"num_experts", "experts"},
                                            {"n_routed_experts", "experts"},
                                            {"num_experts_per_tok", "experts_per_token"},
                                            {"n_shared_experts", "shared_experts"},
                                            {"moe_intermediate_size", "expert_ffn"},
                                            {"first_k_dense_replace", "dense_layers"},
                                            {"kv_lora_rank", "kv_rank"},
                                            {"q_lora_rank", "q_rank"},
                                            {"qk_rope_head_dim", "rope_dim"},
                                            {"v_head_dim", "value_dim"}}};

/// Configs write null for what does not apply.
const Node* given(const Node& config, std::string_view key) {
  const Node* node = config.find(key);
  return node == nullptr || node->kind == Node::Kind::empty || node->text == "null" ? nullptr : node;
}

const Family& family_of(const Node& config) {
  const Node* type = given(config, "model_type");
  if (type == nullptr) {
    throw base::InputError(config.where(), "it has no 'model_type', so it is not a Hugging Face config.json",
                           "Name the config.json that lies beside the model's weights.");
  }
  const auto found = std::ranges::find(families, type->text, &Family::name);
  if (found != families.end()) return *found;
  std::vector<std::string> names;
  names.reserve(families.size());
  for (const Family& family : families) names.emplace_back(family.name);
  throw base::InputError(
      type->where(), fmt::format("model_type {} is none of {}", base::quote(type->text), base::join(names)),
      by_numbers);
}

void refuse_scattered_experts(const Node& config) {
  for (const char* key : {"decoder_sparse_step", "moe_layer_freq", "mlp_only_layers"}) {
    const Node* node = given(config, key);
    if (node == nullptr || node->text == "1") continue;
    if (node->kind == Node::Kind::list && node->children.empty()) continue;
    throw base::InputError(node->where(), fmt::format("{} puts dense layers between those with experts", key),
                           "Give the model by its numbers, and count those layers in 'dense_layers'.");
  }
}

void note_what_is_left_out(const Node& config, base::Findings& findings) {
  const auto is_on = [&](const char* key) {
    const Node* node = given(config, key);
    return node != nullptr && node->text != "0" && node->text != "false";
  };
  const auto note = [&](const char* key, const char* consequence) {
    if (!is_on(key)) return;
    findings.push_back({"model-simplified",
                        base::Severity::note,
                        fmt::format("{} is not modelled: {}.", key, consequence),
                        {config.find(key)->where().text()},
                        "Give measured times for a layer if the difference matters."});
  };
  note("num_nextn_predict_layers", "the layers that predict further tokens are left out");
  note("mlp_bias", "the biases of the MLP are not counted");
  if (given(config, "use_sliding_window") == nullptr || is_on("use_sliding_window")) {
    note("sliding_window", "every token attends to all before it");
  }
}

}  // namespace

Node read_hugging_face(const std::filesystem::path& path, base::Findings& findings) {
  // JSON is YAML, and this parser keeps the lines.
  const Node config = parse_yaml(base::read_text(path, base::limits::description_file), path.string());
  if (config.kind != Node::Kind::map) {
    throw base::InputError({path.string(), 1}, "this is not a JSON object, as a config.json is", by_numbers);
  }
  Node model = overlay(parse_yaml("{gated: true}", path.string(), false),
                       parse_yaml(family_of(config).keys, path.string(), false));
  refuse_scattered_experts(config);
  note_what_is_left_out(config, findings);
  for (const Synonym& synonym : synonyms) {
    if (const Node* node = given(config, synonym.theirs)) {
      std::erase_if(model.children, [&](const Node& child) { return child.key == synonym.ours; });
      model.children.emplace_back(*node).key = synonym.ours;
    } else if (synonym.required) {
      throw base::InputError(config.where(), fmt::format("the key '{}' is missing", synonym.theirs),
                             "Add it, or use the config.json as it was published.");
    }
  }
  return model;
}

}  // namespace closwright::description
