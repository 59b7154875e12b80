#include "services/matches/people/people.h"

#include "engine/core/bytes.h"
#include "engine/core/status.h"
#include "services/base/future_status.h"
#include "services/base/secrets.h"

namespace scoresheet {
namespace {

constexpr char kStaffMark = '\xff';  // It is in no UTF-8 text.

// docs/internals/tables.md describes the rows.
std::string KeyOfName(std::string_view name) { return std::string("n").append(name); }
std::string KeyOfPerson(PersonRef person) { return "r" + Encode(person); }

Transaction NewReference(std::string_view name, PersonRef person) {
  return {.conditions = {{Table::kPeople, KeyOfName(name), std::nullopt},
                         {Table::kPeople, KeyOfPerson(person), std::nullopt}},
          .writes = {{Table::kPeople, KeyOfName(name), Encode(person)},
                     {Table::kPeople, KeyOfPerson(person), std::string(name)}}};
}

}  // namespace

std::string StaffName(std::string_view subject) {
  return subject.empty() ? "" : kStaffMark + std::string(subject);
}

absl::StatusOr<PersonRef> ReferTo(Store& store, std::string_view name) {
  ASSIGN_OR_RETURN(const std::vector<PersonRef> people, ReferToAll(store, {std::string(name)}));
  return people.front();
}

absl::StatusOr<std::vector<PersonRef>> ReferToAll(Store& store,
                                                  const std::vector<std::string>& names) {
  return RetryOnConflict([&]() -> absl::StatusOr<std::vector<PersonRef>> {
    std::vector<PersonRef> people;
    std::vector<FutureStatus> writes;
    for (const std::string& name : names) {
      ASSIGN_OR_RETURN(people.emplace_back(), FindPerson(store, name));
      if (people.back() != kNobody || name.empty()) continue;
      people.back() = ByteReader(SecureRandomBytes(sizeof(PersonRef))).Fixed64() | 1;
      store.Commit(NewReference(name, people.back()), writes.emplace_back().Setter());
    }
    absl::Status status;
    for (FutureStatus& write : writes) status.Update(write.Wait());
    RETURN_IF_ERROR(status);
    return people;
  });
}

absl::StatusOr<PersonRef> FindPerson(const Store& store, std::string_view name) {
  if (name.empty()) return kNobody;
  ASSIGN_OR_RETURN(const auto row, store.Get(Table::kPeople, KeyOfName(name)));
  PersonRef person = kNobody;
  if (row && !Decode(*row, person)) return Damaged("the reference to a person does not decode");
  return person;
}

absl::StatusOr<std::map<std::string, PersonRef>> FindPlayers(const Store& store,
                                                             std::string_view prefix) {
  std::map<std::string, PersonRef> players;
  const std::string begin = KeyOfName(prefix);
  RETURN_IF_ERROR(store.ForEachRow(Table::kPeople, begin, begin + kStaffMark, [&](Row&& row) {
    // One damaged reference must not hide the others. `FindPerson` reports it.
    if (PersonRef person = kNobody; Decode(*row.value, person)) players[row.key.substr(1)] = person;
    return absl::OkStatus();
  }));
  return players;
}

absl::StatusOr<std::optional<std::string>> NameOf(const Store& store, PersonRef person) {
  if (person == kNobody) return std::string();
  auto name = store.Get(Table::kPeople, KeyOfPerson(person));
  if (name.ok() && *name && (*name)->starts_with(kStaffMark)) (*name)->erase(0, 1);
  return name;
}

absl::Status ForgetPerson(Store& store, std::string_view name) {
  return RetryOnConflict([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const PersonRef person, FindPerson(store, name));
    if (person == kNobody) return absl::OkStatus();
    return store.CommitAndWait({.conditions = {{Table::kPeople, KeyOfName(name), Encode(person)}},
                                .writes = {{Table::kPeople, KeyOfName(name), std::nullopt},
                                           {Table::kPeople, KeyOfPerson(person), std::nullopt}}});
  });
}

}  // namespace scoresheet
