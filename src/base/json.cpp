#include "base/json.hpp"

#include <algorithm>

namespace closwright::base {

Json to_json(Findings findings) {
  std::ranges::stable_sort(findings, {}, &Finding::severity);
  Json list = Json::array();
  for (const Finding& finding : findings) {
    list.push_back({{"code", finding.code},
                    {"severity", name_of(finding.severity)},
                    {"message", finding.message},
                    {"where", finding.where},
                    {"remedy", finding.remedy}});
  }
  return list;
}

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace closwright::base
