#include "tools/formats/pgn_id.h"

#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "engine/core/bytes.h"
#include "engine/core/hash.h"
#include "engine/core/status.h"

namespace scoresheet::formats {

absl::Status IdentifyByTags(const std::string& names, v1::ImportedMatch& match) {
  constexpr size_t kIdBytes = 10;
  v1::MatchSpec& spec = *match.mutable_spec();
  if (!spec.match().empty()) return absl::OkStatus();
  std::map<std::string, std::string> tags;
  for (const auto& [name, value] : spec.labels()) tags[absl::AsciiStrToLower(name)] = value;
  if (spec.players_size() == 2)
    tags.insert({{"white", spec.players(0)}, {"black", spec.players(1)}});

  ByteWriter values;
  for (const absl::string_view part : absl::StrSplit(names, ',')) {
    const std::string name(absl::StripAsciiWhitespace(part));
    const std::string value(absl::StripAsciiWhitespace(tags[absl::AsciiStrToLower(name)]));
    if (value.empty() || value == "?") {
      return Invalid("the game has no value for the tag {}, which is to identify it", Quote(name));
    }
    values(value);
  }
  const std::string hash(AsBytes(Sha256({"scoresheet.pgn-id.v1", values.bytes()})));
  spec.set_match(absl::BytesToHexString(hash.substr(0, kIdBytes)));

  if (match.has_result()) return absl::OkStatus();
  for (const char* name :
       {"Result", "Termination", "PlyCount", "CurrentPosition", "WhiteClock", "BlackClock"}) {
    spec.mutable_labels()->erase(name);
  }
  return absl::OkStatus();
}

}  // namespace scoresheet::formats
