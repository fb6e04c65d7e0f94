#include <array>

#include "description/declarations.hpp"

namespace closwright::description {
namespace {

void check_fault(Fault& fault, const Value& value) {
  const bool slow_gpu = fault.kind == Fault::Kind::slow_gpu;
  if (!value.has(slow_gpu ? "factor" : "speed")) {
    value.fail(
        slow_gpu ? "the key 'factor' is missing" : "the key 'speed' is missing",
        slow_gpu ? "Say how many times longer the GPU computes." : "Say what speed the link falls to.");
  }
  for (const char* key : slow_gpu ? std::vector{"speed", "link", "switch"} : std::vector{"factor"}) {
    if (value.has(key)) value.fail_at(key, "this kind of fault does not take it", "Remove it.");
  }
  if (int{value.has("gpu")} + int{value.has("link")} + int{value.has("switch")} != 1) {
    value.fail("a fault needs exactly one place",
               slow_gpu ? "Give 'gpu'." : "Give 'link', 'switch' or 'gpu'.");
  }
  if (value.has("link") && fault.link.size() != 2) {
    value.fail_at("link", "it must name two devices", "Write it as [leaf-1, spine-2].");
  }
  if (fault.until <= fault.at) value.fail_at("until", "it is not after 'at'", "Raise it, or remove it.");
}

}  // namespace

Type<Fault> fault_type() {
  static constexpr std::array<std::string_view, 2> kinds{"link-degrade", "slow-gpu"};
  return Record<Fault>()
      .key("kind", &Fault::kind, types::enumeration<Fault::Kind>(kinds), required(), "What goes wrong.")
      .key("at", &Fault::at, types::time(), preset("0s"), "When it begins.")
      .key("until", &Fault::until, types::or_word(types::time(), "never", base::never), preset("never"),
           "When it ends.")
      .key("gpu", &Fault::gpu, types::integer(0, base::limits::gpus - 1), derived(),
           "A GPU; for a link fault, its access link.")
      .key("link", &Fault::link, types::list(types::name()), derived(),
           "Two devices: every link between them.")
      .key("switch", &Fault::switch_name, types::name(), derived(), "A switch: every link that it has.")
      .key("speed", &Fault::speed, types::rate(), derived(), "For `link-degrade`, the speed that is left.")
      .key("factor", &Fault::factor, types::number(1, 1000), derived(),
           "For `slow-gpu`, what its compute time is multiplied by.")
      .then(check_fault)
      .type();
}

}  // namespace closwright::description
