// What the commands about telemetry have in common.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "scoresheet/v1/stats.pb.h"
#include "tools/cli/client_command.h"

namespace scoresheet::cli {

// How a field that is absent is shown, and how `--where` asks for one.
inline constexpr char kAbsentValue[] = "(none)";

// `--where`, whose words are such as `setup.ascension>=15` and `label.level=10..19`.
class WhereOption {
 public:
  void Declare(Arguments& arguments);
  absl::Status AddTo(v1::StatsScope& scope) const;

 private:
  std::vector<std::string> words_;
};

// Which matches, and which part of them, figures are about.
class ScopeOptions {
 public:
  void Declare(Arguments& arguments);

  const std::string& metric() const { return metric_; }  // As it was typed.

  template <typename Request>
  absl::Status Fill(Request& request) const {
    *request.mutable_filter() = matches_.Get();
    ASSIGN_OR_RETURN(*request.mutable_scope(), Scope());
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<v1::StatsScope> Scope() const;

  FilterOptions matches_;
  WhereOption where_;
  std::string metric_;
  v1::StatsScope scope_;
  std::optional<uint32_t> stacks_;
  bool bots_ = false;
  bool no_bots_ = false;
  std::string profile_id_;
  std::string profile_path_;
};

}  // namespace scoresheet::cli
