#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "scoresheet/v1/log_service.pb.h"

namespace scoresheet::test {

// What one match's clients know: what they sent, and what the server has told any of them. The
// server may order the seats' appends as it likes, and keep or lose one that it did not answer.
// But what it once said must hold for ever.
class MatchModel {
 public:
  void NoteSent(const v1::AppendRequest& append);

  // Each fails if the server contradicts itself, or what was sent.
  absl::Status NoteReceipt(const v1::AppendRequest& append, const v1::Receipt& receipt);
  absl::Status NoteEvent(const v1::Event& event);
  absl::Status NoteWholeLog(std::span<const v1::Event> log);

  // The last sequence that anybody has heard of.
  uint32_t events() const { return told_.empty() ? 0 : told_.rbegin()->first; }

 private:
  using Key = std::pair<uint32_t, uint32_t>;  // A seat, and its number for the event.

  struct Sent {
    std::string action;
    bool ends_append = false;
    std::string receipt;  // For the append that it ends.
  };

  absl::Status NotePlace(uint32_t sequence, Key key);

  std::map<Key, Sent> sent_;
  std::map<uint32_t, Key> told_;  // By sequence.
};

}  // namespace scoresheet::test
