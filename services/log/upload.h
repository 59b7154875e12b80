#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "scoresheet/v1/log_service.pb.h"

namespace scoresheet {

// An imported match. If it came in chunks, its events and reports stay serialized until they are
// visited: parsed, a short one takes twenty times its size.
class Upload {
 public:
  explicit Upload(std::shared_ptr<v1::ImportedMatch> whole) : match_(std::move(whole)) {}
  Upload() : Upload(std::make_shared<v1::ImportedMatch>()) {}

  // Takes the events and reports out of `chunk`, and merges the rest.
  void Join(v1::ImportedMatch& chunk);

  // A copy that is a run of this challenge, with this spec.
  Upload ForChallenge(const std::string& challenge, v1::MatchSpec spec) const;

  // All of it in one message, unless that would take more than `max_bytes`.
  std::optional<v1::ImportedMatch> Whole(size_t max_bytes) const;

  // For all but its events and reports.
  const v1::ImportedMatch& match() const { return *match_; }

  // Both stop at the first failure. An item is valid only during its visit.
  absl::Status ForEachEvent(absl::FunctionRef<absl::Status(const v1::NewEvent&)> visit) const;
  absl::Status ForEachReport(absl::FunctionRef<absl::Status(const v1::ViewReport&)> visit) const;

 private:
  std::shared_ptr<v1::ImportedMatch> match_;
  std::vector<std::string> events_;  // A string for each chunk.
  std::vector<std::string> reports_;
};

}  // namespace scoresheet
