// Whole matches that were played elsewhere. Importing one twice stores it once.

#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "scoresheet/v1/log_service.pb.h"
#include "services/base/caller.h"
#include "services/log/upload.h"
#include "services/matches/write/draft.h"

namespace scoresheet {

// The store's own key for deriving ids, made on first use.
absl::StatusOr<std::string> LoadIdKey(Store& store);

// The match's own id, or one derived from its content. The key keeps anyone from confirming a guess
// at the players from the id.
std::string ImportedId(const Upload& upload, std::string_view id_key);

// The same for a run, whichever client wrote its actions, as JSON or as protobuf.
std::string RunId(const Upload& run, const Ruleset& rules, std::string_view id_key);

// If an event is refused, `result.turns` is the turn that the match had reached. `on_event` sees
// each of the upload's own events as it is stored. A run's `expect` is left to the caller.
absl::Status DraftImport(
    Draft& draft, const Upload& upload, Role role, v1::ImportResult& result,
    absl::FunctionRef<void(const Event&)> on_event = [](const Event& /*event*/) {});

// Fails, naming both, if the client saw something else. `score` stands in if the rules give none.
absl::Status CheckExpectation(const v1::Expectation& expected, const Fold& fold,
                              std::optional<double> score = std::nullopt);

// Puts the chunks of large matches together.
class ChunkJoiner {
 public:
  // `shared_bytes` counts what all joiners hold, so that together they are bounded.
  explicit ChunkJoiner(std::atomic<size_t>& shared_bytes) : shared_bytes_(shared_bytes) {}
  ChunkJoiner(const ChunkJoiner&) = delete;
  ChunkJoiner& operator=(const ChunkJoiner&) = delete;
  ~ChunkJoiner() { Release(); }

  // A match, or why it is refused.
  using Whole = absl::StatusOr<std::shared_ptr<const Upload>>;

  // Empty until `chunk` is its match's last.
  std::optional<Whole> Add(std::shared_ptr<v1::ImportedMatch> chunk);

  bool mid_match() const { return partial_.has_value(); }

 private:
  absl::Status Join(v1::ImportedMatch& chunk);
  void Release() { shared_bytes_ -= std::exchange(bytes_, 0); }

  std::atomic<size_t>& shared_bytes_;
  std::optional<absl::StatusOr<Upload>> partial_;
  size_t events_ = 0;
  size_t reports_ = 0;
  size_t bytes_ = 0;
};

}  // namespace scoresheet
