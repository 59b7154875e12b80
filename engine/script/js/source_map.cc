#include "engine/script/js/source_map.h"

#include <array>
#include <charconv>
#include <nlohmann/json.hpp>
#include <optional>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "engine/core/json.h"
#include "engine/core/status.h"
#include "engine/script/fault.h"
#include "engine/script/js/quickjs.h"

namespace scoresheet::script::js {
namespace {

// From 1, as a stack counts.
struct Position {
  int64_t line = 0;
  int64_t column = 0;
};

std::vector<Position> FramesInScript(std::string_view stack) {
  constexpr size_t kMostFrames = 10;
  const std::string mark = fmt::format("{}:", kScriptName);
  const char* const end = stack.data() + stack.size();
  std::vector<Position> frames;
  for (size_t at = stack.find(mark); at < stack.size() && frames.size() < kMostFrames;
       at = stack.find(mark, at + 1)) {
    Position frame;
    const char* const colon = std::from_chars(stack.data() + at + mark.size(), end, frame.line).ptr;
    if (colon != end) std::from_chars(colon + 1, end, frame.column);
    if (frame.line > 0) frames.push_back(frame);
  }
  return frames;
}

nlohmann::json ReadInlineMap(std::string_view source) {
  constexpr std::string_view kMark = "\n//# sourceMappingURL=data:application/json;";
  constexpr std::string_view kEncoding = "base64,";
  const size_t start = source.find(kEncoding, source.rfind(kMark));
  if (start == std::string_view::npos) return nullptr;
  source.remove_prefix(start + kEncoding.size());
  std::string json;
  if (!absl::Base64Unescape({source.data(), source.size()}, &json)) return nullptr;
  return ParseJson(json).value_or(nullptr);
}

// A segment's column, source, and line in that source. Each is a base-64 VLQ, and a difference from
// the segment before (ECMA-426). False if it maps to no source.
bool AddSegment(absl::string_view segment, std::array<int64_t, 3>& fields) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  size_t field = 0;
  int64_t bits = 0;
  int shift = 0;
  for (const char letter : segment) {
    const size_t digit = kDigits.find(letter);
    if (field == fields.size() || digit == std::string_view::npos || shift > 30) break;
    bits |= static_cast<int64_t>(digit % 32) << shift;
    shift += 5;
    if (digit >= 32) continue;
    fields[field++] += bits % 2 == 0 ? bits / 2 : -(bits / 2);
    bits = shift = 0;
  }
  return field == fields.size();
}

// "rules.ts:12".
std::optional<std::string> Original(const nlohmann::json& map, Position frame) {
  const auto mappings = map.find("mappings");
  const auto sources = map.find("sources");
  if (mappings == map.end() || !mappings->is_string()) return std::nullopt;
  if (sources == map.end() || !sources->is_array()) return std::nullopt;

  std::array<int64_t, 3> fields{};
  std::optional<std::array<int64_t, 3>> found;
  int64_t line = 0;
  for (const absl::string_view segments :
       absl::StrSplit(mappings->get_ref<const std::string&>(), ';')) {
    if (++line > frame.line) break;
    fields[0] = 0;
    for (const absl::string_view segment : absl::StrSplit(segments, ',')) {
      const bool mapped = AddSegment(segment, fields);
      if (mapped && line == frame.line && (!found || fields[0] < frame.column)) found = fields;
    }
  }
  if (!found || static_cast<size_t>((*found)[1]) >= sources->size()) return std::nullopt;
  const nlohmann::json& file = (*sources)[(*found)[1]];
  if (!file.is_string()) return std::nullopt;
  return fmt::format("{}:{}", Printable(file.get_ref<const std::string&>()), (*found)[2] + 1);
}

}  // namespace

std::string Locate(std::string_view stack, std::string_view source) {
  const std::vector<Position> frames = FramesInScript(stack);
  if (frames.empty()) return "";
  const nlohmann::json map = ReadInlineMap(source);
  for (const Position frame : frames) {
    std::optional<std::string> place = Original(map, frame);
    if (place && place->find("node_modules/") == std::string::npos) return *std::move(place);
  }
  return Original(map, frames[0]).value_or(fmt::format("line {}", frames[0].line));
}

}  // namespace scoresheet::script::js
