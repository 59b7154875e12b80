#include "tools/cli/logging.h"

#include <grpc/support/log.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "absl/strings/ascii.h"
#include "tools/terminal/json_line.h"
#include "tools/terminal/text.h"

namespace scoresheet::cli {
namespace {

// A user's text is quoted, so it is never taken for a field.
bool IsFieldWord(std::string_view word) {
  const auto plain = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.'; };
  return !word.empty() && std::ranges::all_of(word, plain);
}

// The members that a message gives its line, without the braces.
std::string MembersOf(std::string_view message) {
  std::vector<std::pair<std::string_view, std::string_view>> fields;
  for (size_t space = 0; (space = message.rfind(' ')) != std::string_view::npos;) {
    const std::string_view word = message.substr(space + 1);
    const size_t equals = word.find('=');
    if (equals == std::string_view::npos) break;
    const std::pair field(word.substr(0, equals), word.substr(equals + 1));
    if (!IsFieldWord(field.first) || !IsFieldWord(field.second)) break;
    fields.insert(fields.begin(), field);
    message = message.substr(0, space);
  }
  JsonLine line;
  line.Add("message", Printable(message));
  for (const auto& [name, value] : fields) {
    double number = 0;
    const auto [end, error] = std::from_chars(value.begin(), value.end(), number);
    const bool numeric = error == std::errc() && end == value.end() && std::isfinite(number);
    if (numeric) {
      line.AddJson(name, fmt::format("{}", number));
    } else {
      line.Add(name, value);
    }
  }
  const std::string object = line.Text();
  return object.substr(1, object.size() - 2);
}

class JsonMembers final : public spdlog::custom_flag_formatter {
 public:
  void format(const spdlog::details::log_msg& entry, const std::tm& /*time*/,
              spdlog::memory_buf_t& out) override {
    const std::string members = MembersOf({entry.payload.data(), entry.payload.size()});
    out.append(members.data(), members.data() + members.size());
  }

  std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<JsonMembers>();
  }
};

}  // namespace

void StartLogging(const LogOptions& options) {
  auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc);
  formatter->add_flag<JsonMembers>('*').set_pattern(
      options.format == "json" ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%*})"
                               : "%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v");
  const auto logger =
      std::make_shared<spdlog::logger>("", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
  logger->set_formatter(std::move(formatter));
  logger->set_level(spdlog::level::from_str(options.level));
  spdlog::set_default_logger(logger);

  // gRPC's threads may outlive spdlog's own logger, so they get one that is never destroyed.
  static auto* const kGrpcLogger = new spdlog::logger(*logger);
  gpr_set_log_function(
      [](gpr_log_func_args* entry) { kGrpcLogger->warn("gRPC: {}", Printable(entry->message)); });
}

}  // namespace scoresheet::cli
