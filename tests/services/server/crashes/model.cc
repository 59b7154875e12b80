#include "tests/services/server/crashes/model.h"

#include <google/protobuf/util/time_util.h>

#include "engine/core/status.h"

namespace scoresheet::test {

void MatchModel::NoteSent(const v1::AppendRequest& append) {
  for (int left = append.events_size(); const v1::NewEvent& event : append.events()) {
    sent_[{event.seat(), event.number()}] = {event.action().json(), --left == 0};
  }
}

absl::Status MatchModel::NoteReceipt(const v1::AppendRequest& append, const v1::Receipt& receipt) {
  uint32_t sequence = receipt.events() - append.events_size();
  Key key;
  for (const v1::NewEvent& event : append.events()) {
    key = {event.seat(), event.number()};
    RETURN_IF_ERROR(NotePlace(++sequence, key));
  }
  std::string& first = sent_.at(key).receipt;
  if (first.empty()) first = receipt.SerializeAsString();
  if (first == receipt.SerializeAsString()) return absl::OkStatus();
  return Damaged("a retry of event {} got another receipt", sequence);
}

absl::Status MatchModel::NoteEvent(const v1::Event& event) {
  const auto sent = sent_.find({event.seat(), event.number()});
  if (sent == sent_.end() || sent->second.action != event.action().json()) {
    return Damaged("event {} was never sent", event.sequence());
  }
  return NotePlace(event.sequence(), sent->first);
}

absl::Status MatchModel::NoteWholeLog(std::span<const v1::Event> log) {
  if (log.size() < events()) {
    return Damaged("event {} was acknowledged or shown, and is lost", events());
  }
  std::map<uint32_t, uint32_t> numbers;
  for (size_t i = 0; i < log.size(); ++i) {
    const v1::Event& event = log[i];
    RETURN_IF_ERROR(NoteEvent(event));
    if (event.sequence() != i + 1 || event.number() != ++numbers[event.seat()]) {
      return Damaged("event {} is doubled or out of order", i + 1);
    }
    const bool goes_on = i + 1 < log.size() && log[i + 1].seat() == event.seat();
    if (!goes_on && !sent_.at({event.seat(), event.number()}).ends_append) {
      return Damaged("an append was cut in two after event {}", i + 1);
    }
    if (i > 0 && event.at() < log[i - 1].at()) return Damaged("event {} goes back in time", i + 1);
  }
  return absl::OkStatus();
}

absl::Status MatchModel::NotePlace(uint32_t sequence, Key key) {
  if (told_.try_emplace(sequence, key).first->second == key) return absl::OkStatus();
  return Damaged("event {} was acknowledged or shown, and another has taken its place", sequence);
}

}  // namespace scoresheet::test
