#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "engine/core/effect.h"
#include "scoresheet/v1/telemetry_service.pb.h"
#include "services/telemetry/decimal.h"

namespace scoresheet {

// What each source did, as recorded and as patched.
class SourceShifts {
 public:
  // Counts one step of one match, which both sides took.
  void Count(std::span<const Effect> recorded, std::span<const Effect> patched);

  // Adds the counts of other matches, for the scope's source and kind.
  void Add(const SourceShifts& other, const v1::StatsScope& scope);

  // The sources that changed: relics first, then the rest, each by the size of the change.
  std::vector<v1::SourceShift> Moved() const;

 private:
  struct Totals {
    uint64_t triggers = 0;
    Decimal total_value;
    uint64_t matches = 0;

    void Add(const Totals& other);
    v1::SourceShift::Figures ToProto() const;
    bool operator==(const Totals&) const = default;
  };
  struct Sides {
    Totals before;
    Totals after;

    double Distance() const;
  };
  using Key = std::pair<std::string, std::string>;  // The source and the kind.

  // Those past a limit count as `kOtherName`: a script can make up a source for every effect.
  Sides& Find(const Key& key);
  void CountSide(std::span<const Effect> effects, Totals Sides::*side);

  std::map<Key, Sides> sources_;
};

}  // namespace scoresheet
