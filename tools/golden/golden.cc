#include "tools/golden/golden.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <map>
#include <optional>
#include <sstream>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "engine/core/json.h"
#include "engine/core/limits.h"
#include "engine/core/payload.h"
#include "engine/core/playout.h"
#include "engine/core/status.h"
#include "engine/games/builtin.h"
#include "engine/games/log_only/log_only.h"
#include "engine/script/script.h"
#include "tools/golden/transcript.h"

namespace scoresheet::golden {
namespace {

struct Line {
  size_t number = 0;
  std::string text;  // Without the white space around it.

  bool is_comment() const { return text.starts_with('#'); }
  bool is_json() const { return text.starts_with('{'); }
  absl::Status Blame(const absl::Status& status) const {
    return status.ok() ? status : Within(fmt::format("line {}", number), status);
  }
};

std::vector<Line> NonBlankLines(std::string_view text) {
  std::vector<Line> lines;
  std::istringstream stream{std::string(text)};
  for (Line line{.number = 1}; std::getline(stream, line.text); ++line.number) {
    absl::StripAsciiWhitespace(&line.text);
    if (!line.text.empty()) lines.push_back(line);
  }
  return lines;
}

std::vector<Line> ComparedLines(std::string_view text) {
  std::vector<Line> lines = NonBlankLines(text);
  std::erase_if(lines, [](const Line& line) { return line.is_comment(); });
  return lines;
}

// The first JSON line opens the match, and each later one is an event.
absl::Status Feed(const Registry& registry, std::string_view json,
                  std::optional<Transcript>& transcript) {
  if (transcript) return transcript->Play(json);
  ASSIGN_OR_RETURN(Transcript opened, Transcript::Open(registry, json));
  transcript.emplace(std::move(opened));
  return absl::OkStatus();
}

// Runs `bots N` or `random N`: that many actions, or fewer if the match ends.
absl::Status Improvise(const std::string& order, Transcript& transcript) {
  const size_t space = std::min(order.find(' '), order.size());
  const std::string who = order.substr(0, space);
  uint32_t actions = 0;
  if ((who != "bots" && who != "random") || !absl::SimpleAtoi(order.substr(space), &actions)) {
    return Invalid("expected JSON, `bots N` or `random N`, found {}", Quote(order));
  }
  const Fold& fold = transcript.fold();
  Playout playout(fold, Sha256({"golden ", Encode(fold.terms().seed, fold.turn())}),
                  who == "bots" ? Playout::Style::kSensible : Playout::Style::kRandom);
  for (uint32_t played = 0; played < actions; ++played) {
    const std::optional<v1::NewEvent> next = playout.Next(fold);
    RETURN_IF_ERROR(playout.status());
    if (!next) break;
    ASSIGN_OR_RETURN(
        const MessagePtr action,
        ReadPayload(next->action(), *fold.ruleset().info().action, "action", limits::kActionBytes));
    RETURN_IF_ERROR(transcript.Play(
        fmt::format(R"({{"seat":{},"action":{}}})", next->seat(), ToShortJson(*action))));
  }
  return absl::OkStatus();
}

// Compares what was just played with the golden's lines from `next` on, and moves past them.
absl::Status Compare(std::string_view played, const std::vector<Line>& golden, size_t& next) {
  for (const Line& fresh : ComparedLines(played)) {
    if (next == golden.size()) return Damaged("the golden stops before `{}`", fresh.text);
    const Line& frozen = golden[next++];
    if (frozen.text != fresh.text) {
      return frozen.Blame(
          Damaged("the golden has `{}`, but the rules give `{}`", frozen.text, fresh.text));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckHasEvents(const std::optional<Transcript>& transcript) {
  if (transcript && transcript->fold().tally().events() > 0) return absl::OkStatus();
  return Invalid("a golden needs an opening line and at least one event");
}

}  // namespace

absl::StatusOr<Registry> RulesFor(const std::filesystem::path& folder) {
  Registry rules = BuiltinGames();
  rules.Add(log_only::NewNamedRules("named"));
  const std::map<v1::Language, std::string> files = {{v1::LANGUAGE_LUA, "probe.lua"},
                                                     {v1::LANGUAGE_WASM, "probe.wasm"},
                                                     {v1::LANGUAGE_JAVASCRIPT, "probe.js"}};
  for (uint32_t sandbox = 1; files.contains(LanguageOf(sandbox)); ++sandbox) {
    const std::string& name = files.at(LanguageOf(sandbox));
    std::ifstream file(folder / name, std::ios::binary);
    if (!file) continue;
    auto script = LoadScript({std::istreambuf_iterator<char>(file), {}}, sandbox);
    if (!script.ok()) return Within(name, script.status());
    rules.Add(*std::move(script));
  }
  return rules;
}

absl::StatusOr<std::string> Write(const Registry& registry, std::string_view plan) {
  std::string golden;
  std::optional<Transcript> transcript;
  for (const Line& line : NonBlankLines(plan)) {
    if (line.is_comment()) {
      golden += (transcript ? "\n" : "") + line.text + "\n";
      continue;
    }
    RETURN_IF_ERROR(line.Blame(line.is_json() || !transcript ? Feed(registry, line.text, transcript)
                                                             : Improvise(line.text, *transcript)));
    golden += transcript->Take();
  }
  RETURN_IF_ERROR(CheckHasEvents(transcript));
  transcript->Close();
  return golden + transcript->Take();
}

absl::StatusOr<Coverage> Check(const Registry& registry, std::string_view golden) {
  const std::vector<Line> lines = ComparedLines(golden);
  std::optional<Transcript> transcript;
  size_t next = 0;
  while (next < lines.size() && lines[next].is_json()) {
    RETURN_IF_ERROR(lines[next].Blame(Feed(registry, lines[next].text, transcript)));
    RETURN_IF_ERROR(Compare(transcript->Take(), lines, next));
  }
  if (next < lines.size() && !lines[next].text.starts_with("end ")) {
    return lines[next].Blame(
        Damaged("the golden has `{}`, which the rules do not give", lines[next].text));
  }
  RETURN_IF_ERROR(CheckHasEvents(transcript));
  transcript->Close();
  RETURN_IF_ERROR(Compare(transcript->Take(), lines, next));
  if (next < lines.size()) return lines[next].Blame(Damaged("the golden goes on after its end"));

  const Fold& fold = transcript->fold();
  return Coverage{&fold.ruleset(), fold.tally().events(), fold.swapped()};
}

}  // namespace scoresheet::golden
