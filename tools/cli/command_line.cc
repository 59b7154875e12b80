#include "tools/cli/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <charconv>
#include <functional>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "engine/core/status.h"
#include "google/protobuf/util/time_util.h"
#include "tools/cli/failure.h"
#include "tools/cli/settings.h"
#include "tools/terminal/text.h"

namespace scoresheet::cli {
namespace {

using Words = std::vector<std::string>;

// Says what is wrong with a word, or nothing.
using WordCheck = std::function<std::string(const std::string&)>;

std::string CheckText(const std::string& word) { return IsUtf8(word) ? "" : "it is not UTF-8"; }

// An empty word is most often a shell variable that was never set.
std::string CheckNotEmpty(const std::string& word) { return word.empty() ? "it is empty" : ""; }

// A folder would be made of it, on this machine. It is not shown, since it may hold a password.
std::string CheckPath(const std::string& word) {
  const size_t slash = word.find('/');
  const bool is_url = slash != std::string::npos && slash > 0 && word.substr(slash - 1, 3) == "://";
  return is_url ? "it takes a path on a disk, not a URL" : "";
}

std::string GivenTwice(const std::string& first, const std::string& second) {
  return fmt::format("is given twice, as {} and as {}", Quote(first), Quote(second));
}

std::optional<uint32_t> ParseNumber(std::string_view word) {
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  if (error != std::errc() || end != word.end()) return std::nullopt;
  return number;
}

std::optional<int64_t> ParseTime(const std::string& word) {
  using google::protobuf::util::TimeUtil;
  google::protobuf::Timestamp time;
  if (!TimeUtil::FromString(word, &time) && !TimeUtil::FromString(word + "T00:00:00Z", &time)) {
    return std::nullopt;
  }
  return TimeUtil::TimestampToMilliseconds(time);
}

CLI::Option* Bind(CLI::App& app, const std::string& usage, const std::string& help,
                  const WordCheck& check, const std::function<void(const Words&)>& store) {
  const bool optional = usage.starts_with('[');
  const size_t space = usage.find(' ');
  const std::string name = optional ? usage.substr(1, usage.size() - 2) : usage.substr(0, space);
  const CLI::callback_t callback = [store](const Words& words) {
    store(words);
    return true;
  };
  return app.add_option(name, callback, help)
      ->type_name(space == std::string::npos ? "" : usage.substr(space + 1))
      ->required(!optional && !usage.starts_with('-'))
      ->check(CheckNotEmpty)
      ->check(check)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);  // See FindLostWord.
}

std::string ExampleText(const std::string& example) { return "Example:\n  scoresheet " + example; }

// Help without the parser's own notation.
class PlainHelp : public CLI::Formatter {
 public:
  PlainHelp() {
    column_width(26);
    label("SUBCOMMAND", "COMMAND");
    label("Positionals", "Operands");
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_type_size() == 0 ? "" : " " + option->get_type_name();
  }

  std::string make_option_desc(const CLI::Option* option) const override {
    const std::string fallback = option->get_default_str();
    if (!fallback.empty())
      return fmt::format("{} (default {})", option->get_description(), fallback);
    return option->get_description() +
           (option->get_required() && option->nonpositional() ? " (required)" : "");
  }
};

// The innermost command that was named, and the words that name it.
std::pair<const CLI::App*, std::string> Chosen(const CLI::App& root) {
  const CLI::App* app = &root;
  std::string words = root.get_name();
  while (!app->get_subcommands().empty()) {
    app = app->get_subcommands().front();
    words += " " + app->get_name();
  }
  return {app, words};
}

// Names the first word that no command took.
std::string StrayWordText(const CLI::App& root) {
  const CLI::App* app = &root;
  while (app->remaining_size() == 0) app = app->get_subcommands().at(0);
  const std::string word = app->remaining().front();
  const bool is_group = !app->get_subcommands(nullptr).empty();
  if (word.starts_with('-')) {
    return is_group ? Quote(word) + " is out of place: options follow the command"
                    : "there is no option " + Quote(word);
  }
  return (is_group ? "there is no command " : "one word too many: ") + Quote(word);
}

// A word that was taken for an option, and may be an id such as "-Xy_z9". Empty if there is none.
std::string DashedOperand(const CLI::App& app) {
  if (app.get_options(std::mem_fn(&CLI::Option::get_positional)).empty()) return "";
  const Words stray = app.remaining();
  const auto found = std::ranges::find_if(stray, [](const std::string& word) {
    return word.starts_with('-') && !word.starts_with("--");
  });
  return found == stray.end() ? "" : *found;
}

// Where NAME=VALUE divides. A name writes its own as "\=".
size_t FindEquals(const std::string& word) {
  size_t equals = word.find('=');
  while (equals != std::string::npos && equals > 0 && word[equals - 1] == '\\') {
    equals = word.find('=', equals + 1);
  }
  return equals;
}

constexpr char kConfigOption[] = "--config";

bool TakesMany(const CLI::Option& option) {
  return option.get_multi_option_policy() == CLI::MultiOptionPolicy::TakeAll;
}

// Reports what the parser would silently ignore, or nothing: the first of two values for an
// option, or a word that it takes for the value which an option lacks.
std::string FindLostWord(const CLI::App& app, const Words& words) {
  const auto option_named = [&](const std::string& word) {
    return word.starts_with('-') ? app.get_option_no_throw(word.substr(0, word.find('=')))
                                 : nullptr;
  };
  for (size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    const CLI::Option* option = option_named(words[i]);
    if (option == nullptr) continue;
    const size_t equals = words[i].find('=');
    if (equals == words[i].size() - 1) return option->get_name() + ": it is empty";
    if (equals == std::string::npos && option->get_items_expected_max() > 0 &&
        i + 1 < words.size() && option_named(words[i + 1]) != nullptr) {
      return fmt::format("{}: it needs a value before {}", option->get_name(), words[i + 1]);
    }
  }
  for (const CLI::Option* option : app.get_options()) {
    const Words& values = option->results();
    const auto change = std::ranges::adjacent_find(values, std::not_equal_to());
    if (change != values.end() && !TakesMany(*option)) {
      return option->get_name() + " " + GivenTwice(change[0], change[1]);
    }
  }
  return "";
}

// Gives the option its values as the command line would. Says what is wrong, or nothing.
std::string Give(CLI::Option& option, Words values) {
  const std::string name = option.get_name();
  if (values.size() != 1 && !TakesMany(option)) return name + " takes one value";
  if (option.get_items_expected_max() == 0) {
    absl::AsciiStrToLower(&values[0]);
    if (values[0] == "false") return "";
    if (values[0] != "true") return name + ": expected true or false, found " + Quote(values[0]);
  }
  if (values.empty()) return "";
  for (const CLI::Option* rival : option.get_excludes()) {
    if (rival->count() > 0) return fmt::format("{} excludes {}", name, rival->get_name());
  }
  try {
    option.add_result(values)->run_callback();
  } catch (const CLI::Error& error) {
    return error.what();
  }
  return "";
}

// Fills in the options that the command line left out, and returns the settings that it used.
absl::StatusOr<std::vector<Setting>> ApplySettings(CLI::App& app) {
  std::vector<Setting> used;
  const CLI::Option* const config = app.get_option_no_throw(kConfigOption);
  if (config == nullptr) return used;
  Words names;
  for (const CLI::Option* option : app.get_options()) names.push_back(option->get_name());
  RETURN_IF_ERROR(CheckEnvironment(names));
  const auto apply = [&](CLI::Option& option, const Setting& setting) {
    if (option.count() > 0 || std::ranges::count(used, setting.option, &Setting::option) > 0) {
      return absl::OkStatus();
    }
    used.push_back(setting);
    const std::string mistake = Give(option, setting.values);
    return mistake.empty() ? absl::OkStatus() : CouldNotRun(setting.place + ": " + mistake);
  };
  for (CLI::Option* option : app.get_options()) {
    const auto setting = SettingInEnvironment(option->get_name(), TakesMany(*option));
    if (setting && option != app.get_help_ptr()) RETURN_IF_ERROR(apply(*option, *setting));
  }
  if (config->count() == 0) return used;

  ASSIGN_OR_RETURN(const std::vector<Setting> settings, SettingsInFile(config->results().back()));
  std::set<std::string> seen;
  for (const Setting& setting : settings) {
    const std::string name = Quote(setting.option.substr(2));
    CLI::Option* const option = app.get_option_no_throw(setting.option);
    if (option == nullptr || option == config || option == app.get_help_ptr()) {
      return CouldNotRun(fmt::format("{}: there is no setting {}", setting.place, name));
    }
    if (!seen.insert(setting.option).second) {
      return CouldNotRun(fmt::format("{}: {} is set twice", setting.place, name));
    }
    RETURN_IF_ERROR(apply(*option, setting));
  }
  return used;
}

// A command's error names options and values. This adds where each was set.
void TraceSettings(const std::vector<Setting>& used, std::string_view message) {
  const auto named = [message](const std::string& word) {
    return !word.empty() && message.find(word) != std::string_view::npos;
  };
  for (const Setting& setting : used) {
    if (named(setting.option) || std::ranges::any_of(setting.values, named)) {
      Remark("{}: {} is set here", setting.place, setting.option);
    }
  }
}

Exit RunCommand(CLI::App& app, Command& command) {
  const absl::StatusOr<std::vector<Setting>> settings = ApplySettings(app);
  if (!settings.ok()) return Report(settings.status());
  const absl::StatusOr<Exit> exit = command.Run();
  if (exit.ok()) return *exit;
  const Exit reported = Report(command.Explain(exit.status()));
  TraceSettings(*settings, MessageOf(exit.status()));
  return reported;
}

}  // namespace

void Arguments::Switch(const std::string& usage, bool& value, const std::string& help) {
  app_.add_flag_callback(
          usage, [&value] { value = true; }, help)
      ->disable_flag_override();
}

void Arguments::Text(const std::string& usage, std::string& value, const std::string& help) {
  Bind(app_, usage, help, CheckText, [&value](const Words& words) {
    value = words.back();
  })->default_str(value);
}

void Arguments::Text(const std::string& usage, std::function<void(const std::string&)> set,
                     const std::string& help) {
  Bind(app_, usage, help, CheckText,
       [set = std::move(set)](const Words& words) { set(words.back()); });
}

void Arguments::Texts(const std::string& usage, Words& values, const std::string& help) {
  Bind(app_, usage, help, CheckText, [&values](const Words& words) { values = words; })
      ->take_all()
      ->expected(1, -1)
      ->allow_extra_args();
}

void Arguments::Path(const std::string& usage, std::string& value, const std::string& help) {
  Bind(app_, usage, help, CheckPath, [&value](const Words& words) { value = words.back(); });
}

void Arguments::Paths(const std::string& usage, Words& values, const std::string& help) {
  Bind(app_, usage, help, CheckPath, [&values](const Words& words) { values = words; })
      ->take_all()
      ->expected(1, -1)
      ->allow_extra_args();
}

void Arguments::Choice(const std::string& usage, std::string& value, const Words& choices,
                       const std::string& help) {
  std::string list = choices.front();
  for (size_t i = 1; i < choices.size(); ++i) {
    list.append(i + 1 < choices.size() ? ", " : " or ").append(choices[i]);
  }
  const auto check = [=](const std::string& word) {
    if (std::find(choices.begin(), choices.end(), word) != choices.end()) return std::string();
    return fmt::format("expected {}, found {}", list, Quote(word));
  };
  Bind(app_, usage, help + ": " + list, check,
       [&value](const Words& words) { value = words.back(); });
}

void Arguments::Number(const std::string& usage, std::optional<uint32_t>& value, uint32_t least,
                       const std::string& help) {
  const auto check = [=](const std::string& word) {
    if (ParseNumber(word) >= least) return std::string();
    return fmt::format("expected a whole number from {}, found {}", least, Quote(word));
  };
  Bind(app_, usage, help, check, [&value](const Words& words) {
    value = ParseNumber(words.back());
  })->default_str(value ? std::to_string(*value) : "");
}

void Arguments::Time(const std::string& usage, std::optional<int64_t>& value_ms,
                     const std::string& help) {
  const auto check = [](const std::string& word) {
    if (ParseTime(word)) return std::string();
    return fmt::format("expected 2026-03-01 (UTC) or 2026-03-01T10:00:00Z, found {}", Quote(word));
  };
  Bind(app_, usage, help, check,
       [&value_ms](const Words& words) { value_ms = ParseTime(words.back()); });
}

void Arguments::Pairs(const std::string& usage, std::map<std::string, std::string>& values,
                      const std::string& help) {
  const auto check = [](const std::string& word) {
    if (FindEquals(word) != std::string::npos && !word.starts_with('=')) return CheckText(word);
    return fmt::format("expected NAME=VALUE, found {}", Quote(word));
  };
  const auto store = [&values, usage](const Words& words) {
    for (const std::string& word : words) {
      const size_t equals = FindEquals(word);
      const std::string key = absl::StrReplaceAll(word.substr(0, equals), {{"\\=", "="}});
      const std::string value = word.substr(equals + 1);
      const auto& [name, first] = *values.try_emplace(key, value).first;
      if (first != value) {
        throw CLI::ValidationError(usage.substr(0, usage.find(' ')),
                                   Quote(name) + " " + GivenTwice(first, value));
      }
    }
  };
  Bind(app_, usage, help, check, store)->take_all();
}

void Arguments::AllowSettings() {
  Bind(app_, std::string(kConfigOption) + " FILE",
       "Options in a TOML file. Variables such as SCORESHEET_LISTEN come before it", CheckNotEmpty,
       [](const Words& /*words*/) {});
}

void Arguments::Require(const std::string& option) { app_.get_option(option)->required(); }

void Arguments::Exclude(const std::string& one, const std::string& other) {
  app_.get_option(one)->excludes(app_.get_option(other));
}

CommandLine::CommandLine()
    : app_(std::make_unique<CLI::App>("Scoresheet, the official record of turn-based matches.",
                                      "scoresheet")) {
  app_->formatter(std::make_shared<PlainHelp>());
  app_->set_help_flag("-h,--help", "Show this help");
  app_->set_version_flag("--version", "scoresheet " SCORESHEET_VERSION, "Show the version");
  app_->group("Commands");
  app_->require_subcommand(0, 1);
  app_->footer(
      "Options follow the command, and `scoresheet COMMAND --help` lists them.\n"
      "Exit status: 0 all is well; 1 a finding, such as refused input; 2 could not run.\n\n" +
      ExampleText("demo"));
}

CommandLine::~CommandLine() = default;

void CommandLine::AddGroup(const std::string& name, const std::string& summary,
                           const std::string& example) {
  app_->add_subcommand(name, summary)->footer(ExampleText(example));
}

void CommandLine::Add(const std::string& name, const std::string& summary,
                      const std::string& example, std::unique_ptr<Command> command) {
  const size_t space = name.find(' ');
  CLI::App* app = space == std::string::npos
                      ? app_->add_subcommand(name, summary)
                      : app_->get_subcommand(name.substr(0, space))
                            ->add_subcommand(name.substr(space + 1), summary);
  app->footer(ExampleText(example));
  Arguments arguments(*app);
  command->Declare(arguments);
  commands_.emplace_back(app, std::move(command));
}

Exit CommandLine::Run(int argc, const char* const* argv) {
  std::string mistake;
  try {
    app_->parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    app_->exit(help_or_version);
    return Exit::kOk;
  } catch (const CLI::ExtrasError&) {
    mistake = StrayWordText(*app_);
  } catch (const CLI::ParseError& error) {
    mistake = error.what();
  }

  const auto [chosen, words] = Chosen(*app_);
  if (std::string lost = FindLostWord(*chosen, Words(argv + 1, argv + argc)); !lost.empty()) {
    mistake = std::move(lost);
  }
  if (!mistake.empty()) {
    Remark("{}: {}", words, mistake);
    if (const std::string word = DashedOperand(*chosen); !word.empty()) {
      Remark("If {} is no option, put it last, after `--`.", Quote(word));
    }
    Remark("See `{} --help`.", words);
    return Exit::kCouldNotRun;
  }
  for (const auto& [app, command] : commands_) {
    if (app == chosen) return RunCommand(*app, *command);
  }
  WriteStderr(app_->help());
  return Exit::kCouldNotRun;
}

}  // namespace scoresheet::cli
