#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/btree_map.h"
#include "services/telemetry/figures.h"

namespace scoresheet {

// Sums by kind, source and stacks. Clients name the sources, so there may be hundreds of thousands.
// Recent sums stay quick to add to, and packing them makes them several times smaller.
class SourceSums {
 public:
  using Name = std::pair<std::string, uint32_t>;  // A source, and its stacks.

  // Both return about how many bytes it has grown by: unpacked, and packed.
  size_t Add(const Figures::Key& key, const SourceFigures& figures);
  size_t Pack();

  // The source that follows `last`, or with none the first. It sees what is packed: each source
  // with a trigger of `kind`, and for `relic_effect` also each that was only offered or held.
  std::optional<Name> Next(const std::string& kind, const std::optional<Name>& last) const;

  v1::SourceStats Present(const std::string& kind, const Name& name,
                          const MatchTotals& totals) const;

 private:
  std::optional<Name> After(const std::string& kind, const std::optional<Name>& name) const;
  SourceFigures Find(const std::string& kind, const Name& name) const;

  std::map<Figures::Key, SourceFigures> recent_;
  std::map<std::string, absl::btree_map<Name, std::string>> packed_;  // By kind.
};

}  // namespace scoresheet
