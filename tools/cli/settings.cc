#include "tools/cli/settings.h"

#include <toml++/toml.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "engine/core/status.h"
#include "tools/cli/failure.h"
#include "tools/formats/text_input.h"

namespace scoresheet::cli {
namespace {

// As UTF-8 with plain line ends, however it was saved.
absl::StatusOr<std::string> ReadSettingsText(const std::string& path) {
  ASSIGN_OR_RETURN(const auto input, formats::TextInput::Open(path));
  std::string text;
  while (input->NextLine()) {
    text.append(input->line()).push_back('\n');
    RETURN_IF_ERROR(CheckLimit("a file of settings", input->bytes_read(), limits::kMiB, "bytes"));
  }
  RETURN_IF_ERROR(input->status());
  return text;
}

// False if the node is not one that a word on the command line could stand for.
bool AddWord(const toml::node& node, const std::string& prefix, std::vector<std::string>& words) {
  if (const auto* text = node.as_string()) {
    words.push_back(prefix + text->get());
  } else if (const auto* number = node.as_integer()) {
    words.push_back(prefix + std::to_string(number->get()));
  } else if (const auto* flag = node.as_boolean()) {
    words.push_back(prefix + (flag->get() ? "true" : "false"));
  } else {
    return false;
  }
  return true;
}

bool AddWords(const toml::node& node, std::vector<std::string>& words) {
  bool good = true;
  if (const toml::array* list = node.as_array()) {
    for (const toml::node& item : *list) good &= AddWord(item, "", words);
  } else if (const toml::table* pairs = node.as_table()) {
    for (const auto& [name, item] : *pairs) {
      good &= AddWord(item, std::string(name.str()) + "=", words);
    }
  } else {
    good = AddWord(node, "", words);
  }
  return good;
}

constexpr std::string_view kVariablePrefix = "SCORESHEET_";

std::string VariableFor(const std::string& option) {
  const std::string name = absl::StrReplaceAll(option.substr(2), {{"-", "_"}});
  return std::string(kVariablePrefix) + absl::AsciiStrToUpper(name);
}

}  // namespace

absl::Status CheckEnvironment(const std::vector<std::string>& options) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::pair<std::string, std::string> variable =
        absl::StrSplit(*entry, absl::MaxSplits('=', 1));
    const auto& [name, value] = variable;
    const bool for_clients = name == "SCORESHEET_TOKEN" || name == "SCORESHEET_TLS_CA";
    if (for_clients || !absl::AsciiStrToUpper(name).starts_with(kVariablePrefix)) continue;
    if (std::ranges::count(options, name, VariableFor) == 0) {
      return CouldNotRun(
          fmt::format("{}: there is no such setting; correct it, or unset it", name));
    }
    if (value.find_first_not_of(", \t") == std::string::npos) {
      return CouldNotRun(fmt::format("{} is empty; give it a value, or unset it", name));
    }
  }
  return absl::OkStatus();
}

std::optional<Setting> SettingInEnvironment(const std::string& option, bool many) {
  Setting setting{.option = option, .place = VariableFor(option)};
  const char* const value = std::getenv(setting.place.c_str());
  if (value == nullptr) return std::nullopt;
  setting.values = {value};
  if (many) setting.values = absl::StrSplit(value, absl::ByAnyChar(", "), absl::SkipEmpty());
  return setting;
}

absl::StatusOr<std::vector<Setting>> SettingsInFile(const std::string& path) {
  const absl::StatusOr<std::string> text = ReadSettingsText(path);
  if (!text.ok()) return CouldNotRun(MessageOf(Within(path, text.status())));
  toml::table table;
  try {
    table = toml::parse(*text);
  } catch (const toml::parse_error& error) {
    return CouldNotRun(fmt::format("{}:{}: expected TOML, such as idle = \"30m\". {}", path,
                                   error.source().begin.line, error.description()));
  }

  std::multimap<uint32_t, Setting> by_line;
  for (const auto& [key, node] : table) {
    const uint32_t line = key.source().begin.line;
    const std::string name = absl::AsciiStrToLower(std::string(key.str()));
    Setting setting{.option = "--" + absl::StrReplaceAll(name, {{"_", "-"}}),
                    .place = fmt::format("{}:{}", path, line)};
    if (!AddWords(node, setting.values)) {
      return CouldNotRun(fmt::format("{}: {} needs text in quotes, a whole number, true or false",
                                     setting.place, Quote(name)));
    }
    by_line.emplace(line, std::move(setting));
  }
  std::vector<Setting> settings;
  for (auto& [line, setting] : by_line) settings.push_back(std::move(setting));
  return settings;
}

}  // namespace scoresheet::cli
