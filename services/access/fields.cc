#include "services/access/fields.h"

#include <utility>

#include "google/protobuf/descriptor.h"
#include "services/matches/write/draft.h"

namespace scoresheet {
namespace {

using Field = google::protobuf::FieldDescriptor;

void AddStringsAt(const Message& message, std::string_view path,
                  std::vector<std::string>& strings) {
  const size_t dot = path.find('.');
  const Field* field = message.GetDescriptor()->FindFieldByName(std::string(path.substr(0, dot)));
  const bool last = dot == std::string_view::npos;
  if (field == nullptr || field->type() != (last ? Field::TYPE_STRING : Field::TYPE_MESSAGE))
    return;

  const auto& reflection = *message.GetReflection();
  const bool list = field->is_repeated();
  const int count = list ? reflection.FieldSize(message, field) : 1;
  for (int i = 0; i < count; ++i) {
    if (last) {
      strings.push_back(list ? reflection.GetRepeatedString(message, field, i)
                             : reflection.GetString(message, field));
    } else {
      AddStringsAt(list ? reflection.GetRepeatedMessage(message, field, i)
                        : reflection.GetMessage(message, field),
                   path.substr(dot + 1), strings);
    }
  }
}

}  // namespace

std::vector<std::string> StringsAt(const Message& message, std::string_view path) {
  std::vector<std::string> strings;
  AddStringsAt(message, path, strings);
  return strings;
}

void ForEachMessage(Message& message, const std::function<void(Message&)>& visit) {
  visit(message);
  const auto& type = *message.GetDescriptor();
  const auto& reflection = *message.GetReflection();
  for (int f = 0; f < type.field_count(); ++f) {
    const Field* field = type.field(f);
    if (field->type() != Field::TYPE_MESSAGE) continue;
    if (field->is_repeated()) {
      for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
        ForEachMessage(*reflection.MutableRepeatedMessage(&message, field, i), visit);
      }
    } else if (reflection.HasField(message, field)) {
      ForEachMessage(*reflection.MutableMessage(&message, field), visit);
    }
  }
}

void CollectMatchIds(Message& message, MatchIds& ids) {
  ForEachMessage(message, [&ids](const Message& part) {
    for (const char* name : {"match", "matches"}) {
      for (std::string& id : StringsAt(part, name)) {
        if (!id.empty() && CheckMatchId(id).ok()) ids.insert(std::move(id));
      }
    }
  });
}

}  // namespace scoresheet
