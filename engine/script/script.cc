#include "engine/script/script.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "engine/script/budgets.h"
#include "engine/script/fault.h"
#include "engine/script/js/runtime.h"
#include "engine/script/lua/runtime.h"
#include "engine/script/script_ruleset.h"
#include "engine/script/wasm/runtime.h"

namespace scoresheet {
namespace {

constexpr uint32_t kLastSandbox = kJavaScriptSandbox;

absl::Status CheckDeclarations(const script::Declarations& declared) {
  const auto fault = [](std::string_view cause) {
    return script::Fault(fmt::format("the script failed: {}", cause));
  };
  if (const absl::Status named = CheckGameName(declared.name); !named.ok()) {
    return fault(MessageOf(named));
  }
  if (declared.min_seats < 1 || declared.min_seats > declared.max_seats ||
      declared.max_seats > limits::kSeats) {
    return fault(fmt::format("`seats` must be from 1 to {}, as a number or as a `min` and a `max`",
                             limits::kSeats));
  }
  if (!declared.Defines(script::Hook::kInit)) return fault("it needs an `init` function");
  if (!declared.Defines(script::Hook::kApply)) return fault("it needs an `apply` function");
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<script::Runtime>> LoadRuntime(std::string source, uint32_t sandbox,
                                                             Pass pass, std::string& printed) {
  RETURN_IF_ERROR(CheckLimit("a script", source.size(), limits::kScriptBytes, "bytes"));
  switch (LanguageOf(sandbox)) {
    case v1::LANGUAGE_LUA:
      return script::LoadLua(std::move(source), sandbox, pass, printed);
    case v1::LANGUAGE_WASM:
      return script::LoadWasm(source, pass, printed);
    case v1::LANGUAGE_JAVASCRIPT:
      return script::LoadJavaScript(std::move(source), pass, printed);
    default:
      return Refuse(v1::REASON_UNKNOWN_GAME,
                    "the script needs sandbox {}, and this build has only 1 to {}", sandbox,
                    kLastSandbox);
  }
}

}  // namespace

absl::StatusOr<uint32_t> NewestSandbox(v1::Language language) {
  if (!v1::Language_IsValid(language)) return Invalid("language: this build has no such language");
  if (language == v1::LANGUAGE_WASM) return kWasmSandbox;
  return language == v1::LANGUAGE_JAVASCRIPT ? kJavaScriptSandbox : kLuaSandbox;
}

v1::Language LanguageOf(uint32_t sandbox) {
  if (sandbox == 1 || sandbox == kLuaSandbox) return v1::LANGUAGE_LUA;
  if (sandbox == kWasmSandbox) return v1::LANGUAGE_WASM;
  return sandbox == kJavaScriptSandbox ? v1::LANGUAGE_JAVASCRIPT : v1::LANGUAGE_UNSPECIFIED;
}

absl::Status CheckGameName(std::string_view name) {
  const auto allowed = [](char letter) {
    return absl::ascii_islower(letter) || absl::ascii_isdigit(letter) || letter == '-' ||
           letter == '_';
  };
  if (!name.empty() && name.size() <= script::kWordBytes && absl::ascii_islower(name[0]) &&
      std::ranges::all_of(name, allowed)) {
    return absl::OkStatus();
  }
  return Invalid("it needs a `name`: up to {} of a-z, 0-9, - and _, starting with a letter",
                 script::kWordBytes);
}

ScriptVersion ScriptVersion::Of(std::string_view source, uint32_t sandbox) {
  return {absl::BytesToHexString(std::string(AsBytes(Sha256({source})))), sandbox};
}

std::optional<ScriptVersion> ScriptVersion::Parse(std::string_view version) {
  ScriptVersion parsed{.hash = std::string(version.substr(0, version.find('-')))};
  for (parsed.sandbox = 1; parsed.sandbox <= kLastSandbox; ++parsed.sandbox) {
    if (parsed.hash.size() == 2 * sizeof(Bytes32) && parsed.ToString() == version) return parsed;
  }
  return std::nullopt;
}

std::string ScriptVersion::ToString() const {
  return sandbox == 1 ? hash : fmt::format("{}-{}", hash, sandbox);
}

absl::StatusOr<std::shared_ptr<const Ruleset>> LoadScript(std::string source, uint32_t sandbox,
                                                          Pass pass, ScriptObserver observer) {
  const ScriptVersion version = ScriptVersion::Of(source, sandbox);
  std::string printed;
  auto runtime = LoadRuntime(std::move(source), sandbox, pass, printed);
  if (observer) script::Observe(observer, "", printed, runtime.status());
  RETURN_IF_ERROR(runtime.status());
  RETURN_IF_ERROR(CheckDeclarations((*runtime)->declarations()));
  return std::make_shared<const script::ScriptRuleset>(*std::move(runtime), version.ToString(),
                                                       sandbox, std::move(observer));
}

bool AlikeToScript(const Ruleset& ruleset, const nlohmann::json& a, const nlohmann::json& b) {
  const auto* rules = dynamic_cast<const script::ScriptRuleset*>(&ruleset);
  return rules != nullptr && rules->runtime().Alike(a, b);
}

}  // namespace scoresheet
