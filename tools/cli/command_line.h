// How a command declares its arguments. The parser's library is slow to compile, so it stays
// behind this header.

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}  // namespace CLI

namespace scoresheet::cli {

// The program's exit status, from best to worst.
enum class Exit { kOk = 0, kFinding = 1, kCouldNotRun = 2 };

// Binds one command's arguments to variables. A `usage` is written as help shows it: "--turn N" or
// "-o,--output FILE" for an option, "MATCH" for an operand, "[MATCH]" for one that may be left out.
// What a variable holds beforehand is its default. An empty word is refused, so an empty variable
// means that the option was left out. So is a second, different value where one is expected.
class Arguments {
 public:
  explicit Arguments(CLI::App& app) : app_(app) {}

  void Switch(const std::string& usage, bool& value, const std::string& help);
  void Text(const std::string& usage, std::string& value, const std::string& help);
  // For an `optional` field, which `set` sets only if the option is given.
  void Text(const std::string& usage, std::function<void(const std::string&)> set,
            const std::string& help);
  void Texts(const std::string& usage, std::vector<std::string>& values, const std::string& help);
  void Path(const std::string& usage, std::string& value, const std::string& help);
  void Paths(const std::string& usage, std::vector<std::string>& values, const std::string& help);
  void Choice(const std::string& usage, std::string& value, const std::vector<std::string>& choices,
              const std::string& help);
  void Number(const std::string& usage, std::optional<uint32_t>& value, uint32_t least,
              const std::string& help);
  // Milliseconds since 1970, from a UTC day or an RFC 3339 time.
  void Time(const std::string& usage, std::optional<int64_t>& value_ms, const std::string& help);
  void Pairs(const std::string& usage, std::map<std::string, std::string>& values,
             const std::string& help);

  // Adds --config. An option that is not on the command line may then come from the environment,
  // or failing that from the file.
  void AllowSettings();

  // Rules about options already declared.
  void Require(const std::string& option);
  void Exclude(const std::string& one, const std::string& other);

 private:
  CLI::App& app_;
};

class Command {
 public:
  virtual ~Command() = default;

  virtual void Declare(Arguments& arguments) = 0;

  // A failure is printed, and sets the exit status as `Report` says.
  virtual absl::StatusOr<Exit> Run() = 0;

  // The failure as the user should read it.
  virtual absl::Status Explain(const absl::Status& failure) const { return failure; }
};

class CommandLine {
 public:
  CommandLine();
  ~CommandLine();

  // A `name` of two words, such as "rules list", belongs to the group that its first word names.
  // `example` is what follows "scoresheet".
  void Add(const std::string& name, const std::string& summary, const std::string& example,
           std::unique_ptr<Command> command);
  void AddGroup(const std::string& name, const std::string& summary, const std::string& example);

  // Runs the command that the arguments name.
  Exit Run(int argc, const char* const* argv);

 private:
  std::unique_ptr<CLI::App> app_;
  std::vector<std::pair<CLI::App*, std::unique_ptr<Command>>> commands_;
};

}  // namespace scoresheet::cli
