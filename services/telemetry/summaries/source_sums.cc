#include "services/telemetry/summaries/source_sums.h"

#include <algorithm>

#include "engine/core/bytes.h"
#include "services/telemetry/present_figures.h"

namespace scoresheet {
namespace {

constexpr size_t kBytesPerEntry = 112;  // For its strings, and its share of the tree.

size_t BytesOf(const SourceFigures& figures) {
  return figures.values.capacity() * sizeof(figures.values[0]) +
         figures.stages.capacity() * sizeof(figures.stages[0]) + figures.measured_held.bytes() +
         figures.measured_started.bytes() + figures.measured_offers.bytes();
}

// Most figures end in zeros, which a reader gives past the end of its bytes.
std::string Packed(const SourceFigures& figures) {
  const std::string bytes = Encode(figures);
  return bytes.substr(0, bytes.find_last_not_of('\0') + 1);
}

SourceFigures Unpacked(std::string_view bytes) {
  SourceFigures figures;
  ByteReader in(bytes);
  in(figures);
  return figures;
}

}  // namespace

size_t SourceSums::Add(const Figures::Key& key, const SourceFigures& figures) {
  const auto [entry, is_new] = recent_.try_emplace(key);
  const size_t before = BytesOf(entry->second);
  entry->second.Merge(figures);
  const size_t fixed = sizeof(*entry) + std::get<0>(key).size() + std::get<1>(key).size();
  return BytesOf(entry->second) - before + (is_new ? fixed : 0);
}

size_t SourceSums::Pack() {
  size_t growth = 0;
  for (auto& [key, figures] : std::exchange(recent_, {})) {
    const auto& [kind, source, stacks] = key;
    if (!packed_.contains(kind)) growth += kBytesPerEntry + kind.size();
    std::string& bytes = packed_[kind][{source, stacks}];
    const size_t before = bytes.size();
    if (before == 0) growth += kBytesPerEntry + source.size();
    figures.Merge(Unpacked(bytes));
    bytes = Packed(figures);
    growth += std::max(bytes.size(), before) - before;
  }
  return growth;
}

std::optional<SourceSums::Name> SourceSums::Next(const std::string& kind,
                                                 const std::optional<Name>& last) const {
  const auto held = kind == effect_kind::kRelic ? After("", last) : std::nullopt;
  const auto triggered = After(kind, last);
  return !triggered || (held && *held < *triggered) ? held : triggered;
}

v1::SourceStats SourceSums::Present(const std::string& kind, const Name& name,
                                    const MatchTotals& totals) const {
  return PresentSource({kind, name.first, name.second}, Find(kind, name), Find("", name), totals);
}

std::optional<SourceSums::Name> SourceSums::After(const std::string& kind,
                                                  const std::optional<Name>& name) const {
  const auto sums = packed_.find(kind);
  if (sums == packed_.end()) return std::nullopt;
  const auto next = name ? sums->second.upper_bound(*name) : sums->second.begin();
  return next == sums->second.end() ? std::nullopt : std::optional(next->first);
}

SourceFigures SourceSums::Find(const std::string& kind, const Name& name) const {
  const auto sums = packed_.find(kind);
  if (sums == packed_.end()) return {};
  const auto found = sums->second.find(name);
  return found == sums->second.end() ? SourceFigures() : Unpacked(found->second);
}

}  // namespace scoresheet
