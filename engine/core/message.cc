#include "engine/core/message.h"

#include <algorithm>
#include <bit>
#include <nlohmann/json.hpp>
#include <vector>

#include "engine/core/bytes.h"
#include "engine/core/document.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

using Field = google::protobuf::FieldDescriptor;
using Reflection = google::protobuf::Reflection;

std::vector<const Field*> PresentFields(const Message& message) {
  std::vector<const Field*> fields;
  message.GetReflection()->ListFields(message, &fields);  // In order of number.
  return fields;
}

// One value of a field: the only one, or one of a list.
class FieldValue {
 public:
  FieldValue(const Message& message, const Field* field, int index)
      : message_(message), reflection_(*message.GetReflection()), field_(field), index_(index) {}

  static int Count(const Message& message, const Field* field) {
    return field->is_repeated() ? message.GetReflection()->FieldSize(message, field) : 1;
  }

  const Message& message() const {
    return field_->is_repeated() ? reflection_.GetRepeatedMessage(message_, field_, index_)
                                 : reflection_.GetMessage(message_, field_);
  }
  std::string text() const { return Get(&Reflection::GetString, &Reflection::GetRepeatedString); }
  double real() const { return Get(&Reflection::GetDouble, &Reflection::GetRepeatedDouble); }

  int64_t integer() const {
    switch (field_->cpp_type()) {
      case Field::CPPTYPE_INT32:
        return Get(&Reflection::GetInt32, &Reflection::GetRepeatedInt32);
      case Field::CPPTYPE_INT64:
        return Get(&Reflection::GetInt64, &Reflection::GetRepeatedInt64);
      case Field::CPPTYPE_UINT32:
        return Get(&Reflection::GetUInt32, &Reflection::GetRepeatedUInt32);
      case Field::CPPTYPE_UINT64:
        return static_cast<int64_t>(Get(&Reflection::GetUInt64, &Reflection::GetRepeatedUInt64));
      case Field::CPPTYPE_BOOL:
        return Get(&Reflection::GetBool, &Reflection::GetRepeatedBool) ? 1 : 0;
      default:
        return Get(&Reflection::GetEnumValue, &Reflection::GetRepeatedEnumValue);
    }
  }

 private:
  template <typename T>
  T Get(T (Reflection::*single)(const Message&, const Field*) const,
        T (Reflection::*repeated)(const Message&, const Field*, int) const) const {
    return field_->is_repeated() ? (reflection_.*repeated)(message_, field_, index_)
                                 : (reflection_.*single)(message_, field_);
  }

  const Message& message_;
  const Reflection& reflection_;
  const Field* field_;
  int index_;
};

void WriteValue(const Field* field, const FieldValue& value, ByteWriter& out) {
  enum WireType : uint32_t { kVarint = 0, kFixed64 = 1, kSized = 2, kFixed32 = 5 };
  const uint32_t tag = static_cast<uint32_t>(field->number()) << 3;
  switch (field->type()) {
    case Field::TYPE_DOUBLE:
      if (field->file()->package() != "scoresheet.v1") return;
      out(tag | kFixed64);
      return out.Fixed64(std::bit_cast<uint64_t>(value.real()));
    case Field::TYPE_FLOAT:
    case Field::TYPE_GROUP:
      return;
    case Field::TYPE_MESSAGE:
      return out(tag | kSized, CanonicalBytes(value.message()));
    case Field::TYPE_STRING:
    case Field::TYPE_BYTES:
      return out(tag | kSized, value.text());
    case Field::TYPE_SINT32:
    case Field::TYPE_SINT64:
      return out(tag | kVarint, value.integer());
    case Field::TYPE_FIXED64:
    case Field::TYPE_SFIXED64:
      out(tag | kFixed64);
      return out.Fixed64(static_cast<uint64_t>(value.integer()));
    case Field::TYPE_FIXED32:
    case Field::TYPE_SFIXED32: {
      ByteWriter wide;
      wide.Fixed64(static_cast<uint64_t>(value.integer()));
      out(tag | kFixed32);
      return out.Raw(wide.bytes().substr(0, 4));
    }
    default:
      return out(tag | kVarint, static_cast<uint64_t>(value.integer()));
  }
}

void WriteMap(const Message& message, const Field* field, ByteWriter& out) {
  std::vector<std::string> entries;
  for (int i = 0; i < FieldValue::Count(message, field); ++i) {
    // An entry's key and value are always written: whether they count as present varies.
    const Message& entry = FieldValue(message, field, i).message();
    ByteWriter bytes;
    for (const Field* part :
         {field->message_type()->map_key(), field->message_type()->map_value()}) {
      WriteValue(part, FieldValue(entry, part, 0), bytes);
    }
    entries.push_back(bytes.Take());
  }
  std::sort(entries.begin(), entries.end());
  for (const std::string& entry : entries)
    out(static_cast<uint32_t>(field->number()) << 3 | 2, entry);
}

absl::Status CheckAllKnown(const Message& message, const google::protobuf::Descriptor& type) {
  const Reflection& reflection = *message.GetReflection();
  if (const auto& unknown = reflection.GetUnknownFields(message); !unknown.empty()) {
    return Invalid("{} has no field number {} of that type", type.full_name(),
                   unknown.field(0).number());
  }
  for (int f = 0; f < type.field_count(); ++f) {
    const Field* field = type.field(f);
    const bool is_enum = field->cpp_type() == Field::CPPTYPE_ENUM;
    if (!is_enum && field->cpp_type() != Field::CPPTYPE_MESSAGE) continue;
    if (!field->is_repeated() && !reflection.HasField(message, field)) continue;
    for (int i = 0; i < FieldValue::Count(message, field); ++i) {
      const FieldValue value(message, field, i);
      if (!is_enum) {
        RETURN_IF_ERROR(CheckAllKnown(value.message(), *field->message_type()));
      } else if (!field->enum_type()->FindValueByNumber(static_cast<int>(value.integer()))) {
        return Invalid("{} has no value {}", field->full_name(), value.integer());
      }
    }
  }
  return absl::OkStatus();
}

// Merges `patch`'s map of messages into `base`'s, and leaves in `patch` only the keys that are new.
void OverlayEntries(Message& patch, Message& base, const Field* field) {
  const Reflection& reflection = *base.GetReflection();
  const Field* key = field->message_type()->map_key();
  const Field* value = field->message_type()->map_value();
  const auto key_of = [key](const Message& entry) {
    ByteWriter out;
    WriteValue(key, FieldValue(entry, key, 0), out);
    return out.Take();
  };
  for (int p = reflection.FieldSize(patch, field) - 1; p >= 0; --p) {
    const Message& from = reflection.GetRepeatedMessage(patch, field, p);
    for (int b = 0; b < reflection.FieldSize(base, field); ++b) {
      Message& to = *reflection.MutableRepeatedMessage(&base, field, b);
      if (key_of(to) != key_of(from)) continue;
      Overlay(from.GetReflection()->GetMessage(from, value),
              *to.GetReflection()->MutableMessage(&to, value));
      reflection.SwapElements(&patch, field, p, reflection.FieldSize(patch, field) - 1);
      reflection.RemoveLast(&patch, field);
      break;
    }
  }
}

}  // namespace

std::string CanonicalBytes(const Message& message) {
  ByteWriter out;
  for (const Field* field : PresentFields(message)) {
    if (field->is_map()) {
      WriteMap(message, field, out);
      continue;
    }
    for (int i = 0; i < FieldValue::Count(message, field); ++i) {
      WriteValue(field, FieldValue(message, field, i), out);
    }
  }
  return out.Take();
}

absl::StatusOr<MessagePtr> ParseMessage(const Message& prototype, std::string_view bytes) {
  MessagePtr message(prototype.New());
  if (!message->ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return Invalid("the bytes are not a {}", prototype.GetTypeName());
  }
  // This runs for every action, and each look at a descriptor goes through a `call_once`.
  static const google::protobuf::Descriptor* const kDocument = v1::Document::descriptor();
  const google::protobuf::Descriptor& type = *message->GetDescriptor();
  RETURN_IF_ERROR(CheckAllKnown(*message, type));
  if (&type == kDocument) {
    ASSIGN_OR_RETURN(nlohmann::json object, ReadDocument(*message));
    WriteDocument(std::move(object), *message);
  }
  return message;
}

void Overlay(const Message& patch, Message& base) {
  if (IsDocument(base)) return OverlayDocument(patch, base);

  // MergeFrom is right for scalars and new map keys. The rest is settled here first.
  const MessagePtr rest(patch.New());
  rest->CopyFrom(patch);
  const Reflection& reflection = *base.GetReflection();
  for (const Field* field : PresentFields(patch)) {
    if (field->is_map()) {
      if (field->message_type()->map_value()->message_type()) OverlayEntries(*rest, base, field);
    } else if (field->is_repeated()) {
      reflection.ClearField(&base, field);
    } else if (field->message_type() != nullptr) {
      Overlay(reflection.GetMessage(patch, field), *reflection.MutableMessage(&base, field));
      reflection.ClearField(rest.get(), field);
    }
  }
  base.MergeFrom(*rest);
}

}  // namespace scoresheet
