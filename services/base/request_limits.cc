#include "services/base/request_limits.h"

#include <cstdint>
#include <map>
#include <string>

#include "engine/core/arena.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "google/protobuf/io/coded_stream.h"
#include "scoresheet/v1/event.pb.h"

namespace scoresheet {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::io::CodedInputStream;

// The most items that a list may have, in all the places where a request holds it.
size_t ListLimit(const FieldDescriptor& list) {
  static const auto& longer = *new std::map<std::string, size_t>{
      {"AppendRequest.events", limits::kEventsPerRequest},
      {"AppendStreamRequest.appends", limits::kBatchEntries},
      {"ImportMatchesRequest.matches", limits::kBatchEntries},
      {"ReportViewsRequest.reports", limits::kEventsPerRequest},
      {"VerifyRequest.matches", limits::kNamedMatches},
      // These have a limit for each match, which refuses that match and not its whole batch.
      {"Ending.ranks", limits::kRequestItems},
      {"Ending.scores", limits::kRequestItems},
      {"Ending.winners", limits::kRequestItems},
      {"Expectation.scores", limits::kRequestItems},
      {"ForkPoint.open_ancestors", limits::kRequestItems},
      {"ImportedMatch.events", limits::kRequestItems},
      {"ImportedMatch.reports", limits::kRequestItems},
      {"MatchSpec.labels", limits::kRequestItems},
      {"MatchSpec.players", limits::kRequestItems},
      {"MatchSpec.public_labels", limits::kRequestItems}};
  const auto found = longer.find(list.containing_type()->name() + "." + list.name());
  return found == longer.end() ? limits::kListItems : found->second;
}

absl::Status NotARequest(const Message& prototype) {
  return Invalid("a request is not a valid {}, or has a string that is not UTF-8",
                 prototype.GetTypeName());
}

class ListCounter {
 public:
  ListCounter(std::string_view bytes, size_t& items)
      : in_(reinterpret_cast<const uint8_t*>(bytes.data()), static_cast<int>(bytes.size())),
        items_(items),
        skips_events_(items == 0 && bytes.size() <= limits::kRequestItems) {
    in_.PushLimit(static_cast<int>(bytes.size()));
  }

  // Reads to the end of the current message. False if its bytes are not one, or pass a limit.
  bool Count(const Descriptor& type) {
    while (const uint32_t tag = in_.ReadTag()) {
      const FieldDescriptor* field = type.FindFieldByNumber(static_cast<int>(tag >> 3));
      const uint32_t wire_type = tag & 7;
      if (!(wire_type == kLengthDelimited ? CountDelimited(field)
                                          : CountScalar(field, wire_type))) {
        return false;
      }
    }
    return in_.ConsumedEntireMessage();
  }

  const absl::Status& excess() const { return excess_; }

 private:
  enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kLengthDelimited = 2, kFixed32 = 5 };
  struct List {
    size_t limit;
    size_t items = 0;
  };

  bool CountScalar(const FieldDescriptor* field, uint32_t wire_type) {
    // The parser keeps a field of the wrong type as an unknown one.
    if (field != nullptr && field->cpp_type() >= FieldDescriptor::CPPTYPE_STRING) field = nullptr;
    if (!Add(field, 1)) return false;
    if (wire_type == kFixed64) return in_.Skip(8);
    if (wire_type == kFixed32) return in_.Skip(4);
    uint64_t value = 0;
    return wire_type == kVarint && in_.ReadVarint64(&value);
  }

  bool CountDelimited(const FieldDescriptor* field) {
    int size = 0;
    if (!in_.ReadVarintSizeAsInt(&size) || size > in_.BytesUntilLimit()) return false;
    if (field == nullptr || field->cpp_type() == FieldDescriptor::CPPTYPE_STRING) {
      return Add(field, 1) && in_.Skip(size);
    }
    if (skips_events_ && field->message_type() == v1::NewEvent::descriptor()) {
      return Add(field, 1) && in_.Skip(size);
    }
    if (field->message_type() == nullptr) {
      // A packed item takes at least a byte.
      return (field->is_repeated() ? Add(field, size) : Add(nullptr, 1)) && in_.Skip(size);
    }
    const CodedInputStream::Limit outer = in_.PushLimit(size);
    if (!Add(field, 1) || !Count(*field->message_type())) return false;
    in_.PopLimit(outer);
    return true;
  }

  // An unknown field, which is null, is kept in a list too.
  bool Add(const FieldDescriptor* field, size_t items) {
    if (field != nullptr && !field->is_repeated()) return true;
    items_ += items;
    if (items_ > limits::kRequestItems) {
      excess_ = CheckLimit("a request", items_, limits::kRequestItems, "items in its lists");
    } else if (field != nullptr) {
      auto list = lists_.find(field);
      if (list == lists_.end()) list = lists_.emplace(field, List{ListLimit(*field)}).first;
      auto& [limit, count] = list->second;
      count += items;
      if (count > limit) excess_ = CheckLimit("a request", count, limit, field->name());
    }
    return excess_.ok();
  }

  CodedInputStream in_;
  size_t& items_;
  // An event's lists are limited only by the whole request's, which so few bytes cannot pass.
  const bool skips_events_;
  std::map<const FieldDescriptor*, List> lists_;
  absl::Status excess_;
};

}  // namespace

absl::StatusOr<AnyMessage> DecodeRequest(const Message& prototype, std::string_view bytes,
                                         size_t& items) {
  constexpr size_t kGrowthInMemory = 12;  // About that of a batch of short moves.
  // A shorter request cannot pass any limit.
  if (bytes.size() > limits::kListItems) {
    ListCounter counter(bytes, items);
    if (!counter.Count(*prototype.GetDescriptor())) {
      RETURN_IF_ERROR(counter.excess());
      return NotARequest(prototype);
    }
  }
  AnyMessage request = NewOnArena(prototype, kGrowthInMemory * bytes.size());
  if (!request->ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return NotARequest(prototype);
  }
  return request;
}

}  // namespace scoresheet
