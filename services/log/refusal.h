// Turns a refused request into an attempt of bounded size, in two steps: a quick one on the thread
// that refused it, and the rest later.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "scoresheet/v1/attempt.pb.h"
#include "scoresheet/v1/log_service.pb.h"
#include "services/base/caller.h"
#include "services/log/upload.h"
#include "services/matches/repository.h"

namespace scoresheet {

// What an attempt keeps of a Caller. Every append carries it, so it is cheap to copy.
struct AttemptSource {
  explicit AttemptSource(const Caller& caller) : role(caller.role), seat(caller.seat) {}

  Role role;
  std::optional<Seat> seat;
};

// How far a match has got.
struct Progress {
  uint32_t events = 0;
  uint32_t turns = 0;
};

class Refusal {
 public:
  // Without `progress`, the attempt takes the match's when it is completed.
  Refusal(AttemptSource source, const v1::AppendRequest& request, std::optional<Progress> progress,
          const absl::Status& why, int64_t now_ms);
  Refusal(const Caller& caller, const Upload& upload, uint32_t turn, const absl::Status& why,
          int64_t now_ms);

  std::optional<Seat> seat() const;
  size_t bytes() const;
  void DropContent() { content_ = nullptr; }

  // Fails if an append's match cannot be read.
  absl::StatusOr<v1::Attempt> Complete(const MatchRepository& repository) const;

 private:
  Refusal(AttemptSource source, const absl::Status& why, int64_t now_ms);
  void SetEvent(const v1::NewEvent& event);
  void SetPayload(const v1::Payload& payload);

  v1::Attempt attempt_;
  std::string version_;                         // That an upload pins.
  std::optional<std::string> packed_;           // A payload that is yet to be decoded.
  std::shared_ptr<const std::string> content_;  // A whole upload, serialized.
  bool has_progress_ = true;
};

}  // namespace scoresheet
