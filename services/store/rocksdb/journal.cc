#include "services/store/rocksdb/journal.h"

#include <algorithm>
#include <iterator>

#include "engine/core/status.h"
#include "services/store/rocksdb/keys.h"
#include "services/store/rocksdb/merge_operator.h"

namespace scoresheet::rocks {
namespace {

// Adds the parts of a tail that are visible at `version`.
void AddParts(std::string_view tail, Journal::Version version,
              std::vector<std::string_view>& parts) {
  for (ByteReader in(tail); !in.empty();) {
    Journal::Version written = 0;
    size_t size = 0;
    in(written, size);
    if (written > version) return;
    parts.push_back(in.Raw(size));
  }
}

}  // namespace

absl::Status Journal::Load(std::string_view key, std::string_view value) {
  Record record{.number = keys::NumberIn(key), .bytes = value.size()};
  if (!records_.empty() && record.number != last_number_ + 1) {
    return Damaged("record {} of the journal is missing", last_number_ + 1);
  }
  std::string block;
  std::string part;
  for (ByteReader in(value); !in.empty();) {
    in(block, part);
    if (!in.ok()) return Damaged("record {} of the journal does not decode", record.number);
    Apply(block, part, /*version=*/0, record);
  }
  Forget(0);
  last_number_ = record.number;
  bytes_ += record.bytes;
  records_.push_back(std::move(record));
  return absl::OkStatus();
}

std::vector<Change> Journal::Stage(std::vector<Change> changes, Version version,
                                   size_t keep_bytes) {
  std::vector<Change> retired;
  Record record{.number = last_number_ + 1};
  ByteWriter value;
  const auto add_entry = [&](const std::string& key, std::string_view part) {
    value(key, part);
    Apply(key, part, version, record);
  };
  const auto is_open = [this](const std::string& key) {
    const MutexLock lock(mutex_);
    return open_.contains(key);
  };

  for (; bytes_ > keep_bytes; records_.pop_front()) {
    const Record& oldest = records_.front();
    for (const std::string& key : oldest.opened) {
      MutexLock lock(mutex_);
      const auto tail = open_.find(key);
      if (tail == open_.end() || tail->second.first_record != oldest.number) continue;
      const std::string copy(tail->second.parts.bytes());
      lock.Unlock();
      std::vector<std::string_view> parts;
      AddParts(copy, version, parts);
      retired.push_back({Change::Kind::kExtendBlock, key, JoinParts(parts)});
      add_entry(key, "");
    }
    retired.push_back({Change::Kind::kDelete, keys::Journal(oldest.number)});
    bytes_ -= oldest.bytes;
  }

  // In place, since an import can bring a million.
  std::erase_if(changes, [&](const Change& change) {
    const bool extends = change.kind == Change::Kind::kExtendBlock;
    if (extends) {
      add_entry(change.key, change.value);
    } else if (keys::IsBlock(change.key) && is_open(change.key)) {
      add_entry(change.key, "");
    }
    return extends;
  });
  changes.insert(changes.begin(), std::make_move_iterator(retired.begin()),
                 std::make_move_iterator(retired.end()));

  record.bytes = value.bytes().size();
  if (record.bytes == 0) return changes;
  changes.push_back({Change::Kind::kPut, keys::Journal(++last_number_), value.Take()});
  bytes_ += record.bytes;
  records_.push_back(std::move(record));
  return changes;
}

void Journal::Apply(const std::string& key, std::string_view part, Version version,
                    Record& record) {
  const MutexLock lock(mutex_);
  if (!part.empty()) {
    const auto [tail, is_new] = open_.try_emplace(key, Tail{.first_record = record.number});
    if (is_new) record.opened.push_back(key);
    tail->second.parts(version, part);
  } else if (auto tail = open_.extract(key)) {
    closed_[key].push_back({version, tail.mapped().parts.Take()});
    closings_.emplace_back(version, key);
  }
}

void Journal::Forget(Version oldest) {
  for (; !closings_.empty() && closings_.front().first <= oldest; closings_.pop_front()) {
    const MutexLock lock(mutex_);
    const auto tails = closed_.find(closings_.front().second);
    tails->second.erase(tails->second.begin());
    if (tails->second.empty()) closed_.erase(tails);
  }
}

std::string Journal::Complete(std::string_view key, std::string stored, Version version) const {
  const auto copy_tail = [&, name = std::string(key)]() -> std::string {
    const MutexLock lock(mutex_);
    if (const auto tails = closed_.find(name); tails != closed_.end()) {
      const auto later = std::ranges::upper_bound(tails->second, version, {}, &ClosedTail::version);
      if (later != tails->second.end()) return later->parts;
    }
    const auto tail = open_.find(name);
    return tail == open_.end() ? "" : std::string(tail->second.parts.bytes());
  };
  const std::string tail = copy_tail();
  if (tail.empty()) return stored;
  std::vector<std::string_view> parts = {stored};
  AddParts(tail, version, parts);
  return JoinParts(parts);
}

}  // namespace scoresheet::rocks
