// The values that pass between a script and its host.

#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace scoresheet::script {

// What some JSON is for, which decides what it may hold. In version 1 of the API, none has a
// fraction or a hole in a list.
enum class Form {
  kAction,            // Neither of those: it comes from a player.
  kFractionalAction,  // Fractions, but no holes.
  kPlain,             // Any JSON.
  kProfile,           // Any JSON, in the shape of the script's default profile.
  kState,             // Only the runtime reads it, and it must come back as it was.
};

constexpr bool AllowsFractions(Form form, uint32_t api_version) {
  return api_version >= 2 && form != Form::kAction;
}

constexpr bool AllowsHoles(Form form, uint32_t api_version) {
  return AllowsFractions(form, api_version) && form != Form::kFractionalAction;
}

// JSON for a script, which has passed CheckInput or was written by the script.
struct JsonText {
  std::string_view text;
  Form form = Form::kPlain;
};

// JSON from a script.
struct Output {
  std::string_view name;  // Where the paths in errors begin.
  size_t limit_bytes = 0;
  Form form = Form::kPlain;
};

// A value that a script has passed or returned, read where it lies. Reading may end the call, if
// its budget runs out.
class Value {
 public:
  enum class Type { kNull, kBoolean, kNumber, kString, kTable, kOther };
  enum class Shape { kList, kObject, kAny };

  // `name` is empty for an item of a list.
  using Visitor = absl::FunctionRef<absl::Status(std::string_view name, const Value& value)>;

  virtual ~Value() = default;

  virtual Type type() const = 0;

  // Each needs a value of its type.
  virtual bool boolean() const = 0;
  virtual double number() const = 0;
  virtual std::string_view text() const = 0;

  // Empty unless it is a whole number of 64 bits.
  virtual std::optional<int64_t> integer() const = 0;

  // Visits its items in order, and its fields by name. False if it is not a table of that shape.
  virtual absl::StatusOr<bool> ForEach(Shape shape, Visitor visit) const = 0;

  // As an object, in a v1::Document's normal form unless it is a state. An error names the path to
  // whatever cannot be written.
  virtual absl::StatusOr<std::string> ToJson(const Output& output) const = 0;

  // Makes the call pay for the host's work on so many bytes.
  virtual void Charge(size_t bytes) const = 0;
};

// These name what they read as `what` in an error.
absl::StatusOr<int64_t> ReadInteger(const Value& value, std::string_view what);
absl::StatusOr<double> ReadNumber(const Value& value, std::string_view what);
absl::StatusOr<std::string_view> ReadText(const Value& value, std::string_view what);
absl::Status ReadFields(const Value& value, std::string_view what, Value::Visitor visit);
absl::Status ReadItems(const Value& value, std::string_view what, Value::Visitor visit);

// Fails, naming the path, on what a script cannot be given in that form.
absl::Status CheckInput(const nlohmann::json& json, const std::string& path, Form form,
                        uint32_t api_version);

// One step of a path: `.name`, or `["a name"]`.
std::string FieldStep(std::string_view name);

}  // namespace scoresheet::script
