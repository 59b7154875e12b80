// The fields that segments and conditions name: a label, a seat's label, or a part of the setup.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "scoresheet/v1/stats.pb.h"
#include "services/matches/repository.h"
#include "services/telemetry/summaries/partition.h"

namespace scoresheet {

inline constexpr size_t kFieldsPerQuery = 16;  // Of conditions, and of segments.

// A match that figures leave out is still counted as left out. If its setup decided where, those
// counts would spell out a setup that is still secret.
enum class SetupUse : uint8_t { kRead, kIgnore };
inline SetupUse SetupUseInFigures(const MatchRecord& match) {
  return CountsAsOpen(match) ? SetupUse::kIgnore : SetupUse::kRead;
}

class FieldName {
 public:
  enum class Kind : uint8_t { kLabel, kSeat, kSetup };

  // `where` is the part of the request that an error names.
  static absl::StatusOr<FieldName> Parse(std::string_view where, const std::string& text);

  const std::string& text() const { return text_; }
  Kind kind() const { return kind_; }

  // The label that holds it for this seat, or for a part of the setup its JSON pointer.
  std::string KeyFor(Seat seat) const;

 private:
  std::string text_;
  Kind kind_ = Kind::kLabel;
  std::string key_;
};

// Whether the scope lets the label be read even where it is private.
bool SeesPrivateLabel(const v1::StatsScope& scope, const std::string& label);

// Reads one match's labels and setup, each once and only if it is asked for.
class MatchFields {
 public:
  MatchFields(const MatchRepository& repository, const MatchRecord& match,
              const v1::StatsScope& scope)
      : repository_(repository), match_(match), scope_(scope) {}

  // Empty if it is absent, erased or hidden. It is cut as a source's name is.
  absl::StatusOr<std::string> ValueOf(const FieldName& field, Seat seat);

 private:
  absl::StatusOr<std::string> Label(const std::string& name);
  absl::StatusOr<std::string> SetupAt(const std::string& pointer);

  const MatchRepository& repository_;
  const MatchRecord& match_;
  const v1::StatsScope& scope_;
  std::optional<Identities> identities_;
  std::shared_ptr<const nlohmann::json> setup_;
};

// Whether `value`, the field's, passes the condition.
bool Passes(const FieldName& field, const std::string& value, const v1::Condition& condition);

// The order of segments: numbers by size, and then text.
bool ValueBefore(const std::string& a, const std::string& b);

}  // namespace scoresheet
