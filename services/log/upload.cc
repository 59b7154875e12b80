#include "services/log/upload.h"

#include "engine/core/bytes.h"
#include "engine/core/status.h"
#include "services/base/ret_check.h"

namespace scoresheet {
namespace {

using google::protobuf::RepeatedPtrField;

template <typename Item>
std::string TakeSerialized(RepeatedPtrField<Item>& items) {
  ByteWriter out;
  for (const Item& item : items) out(item.SerializeAsString());
  items.Clear();
  return std::string(out.bytes());
}

template <typename Item>
absl::Status ForEach(const RepeatedPtrField<Item>& parsed, const std::vector<std::string>& chunks,
                     absl::FunctionRef<absl::Status(const Item&)> visit) {
  for (const Item& item : parsed) RETURN_IF_ERROR(visit(item));
  Item item;
  std::string bytes;
  for (const std::string& chunk : chunks) {
    for (ByteReader in(chunk); !in.empty();) {
      in(bytes);
      RET_CHECK(item.ParseFromString(bytes));
      RETURN_IF_ERROR(visit(item));
    }
  }
  return absl::OkStatus();
}

}  // namespace

void Upload::Join(v1::ImportedMatch& chunk) {
  events_.push_back(TakeSerialized(*chunk.mutable_events()));
  reports_.push_back(TakeSerialized(*chunk.mutable_reports()));
  match_->MergeFrom(chunk);
}

Upload Upload::ForChallenge(const std::string& challenge, v1::MatchSpec spec) const {
  Upload copy = *this;
  copy.match_ = std::make_shared<v1::ImportedMatch>(*match_);
  copy.match_->set_challenge(challenge);
  *copy.match_->mutable_spec() = std::move(spec);
  return copy;
}

std::optional<v1::ImportedMatch> Upload::Whole(size_t max_bytes) const {
  size_t bytes = match_->ByteSizeLong();
  for (const std::string& chunk : events_) bytes += chunk.size();
  for (const std::string& chunk : reports_) bytes += chunk.size();
  if (bytes > max_bytes) return std::nullopt;
  v1::ImportedMatch whole = *match_;
  whole.clear_continues();
  const auto append_to = [](auto& list) {
    return [&list](const auto& item) {
      *list.Add() = item;
      return absl::OkStatus();
    };
  };
  ForEach<v1::NewEvent>({}, events_, append_to(*whole.mutable_events())).IgnoreError();
  ForEach<v1::ViewReport>({}, reports_, append_to(*whole.mutable_reports())).IgnoreError();
  return whole;
}

absl::Status Upload::ForEachEvent(
    absl::FunctionRef<absl::Status(const v1::NewEvent&)> visit) const {
  return ForEach(match_->events(), events_, visit);
}

absl::Status Upload::ForEachReport(
    absl::FunctionRef<absl::Status(const v1::ViewReport&)> visit) const {
  return ForEach(match_->reports(), reports_, visit);
}

}  // namespace scoresheet
