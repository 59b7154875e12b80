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

absl::Status Upload::ForEachEvent(
    absl::FunctionRef<absl::Status(const v1::NewEvent&)> visit) const {
  return ForEach(match_->events(), events_, visit);
}

absl::Status Upload::ForEachReport(
    absl::FunctionRef<absl::Status(const v1::ViewReport&)> visit) const {
  return ForEach(match_->reports(), reports_, visit);
}

}  // namespace scoresheet
