// Writing for people. Whatever passes through here is safe on a terminal.

#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace scoresheet {

// One line of `text`, with escapes for control characters, for marks that change the direction of
// writing, and for bytes that are not UTF-8.
std::string Printable(std::string_view text);

// Each line of `text` made printable, indented and ended.
std::string Indented(std::string_view text, size_t spaces);

// `text` broken at spaces into lines of at most `width` bytes, where its words allow.
std::string Wrapped(std::string text, size_t width);

// "12,345".
std::string Grouped(uint64_t number);

// The same for a number of any size and sign, given in decimal.
std::string GroupedDigits(std::string number);

// "1 match", "12,345 matches". Without `many`, the plural adds an s.
std::string Count(uint64_t number, std::string_view one, std::string_view many = "");

// Writes to standard output as it is. It is for text that is already printable.
void Write(std::string_view text);

// Flushes standard output. Returns 0, or the errno with which any of it was lost.
int FlushOutput();

// Writes to standard error, after all that was written to standard output.
void WriteStderr(std::string_view text);

// One line of the answer, on standard output.
template <typename... Args>
void Say(fmt::format_string<Args...> format, Args&&... args) {
  Write(Printable(fmt::format(format, std::forward<Args>(args)...)) + '\n');
}

// One line about the answer, on standard error.
template <typename... Args>
void Remark(fmt::format_string<Args...> format, Args&&... args) {
  WriteStderr(Printable(fmt::format(format, std::forward<Args>(args)...)) + '\n');
}

// Shows a line of progress until anything else is written, if standard error is a terminal.
// `fraction`, from 0 to 1, adds a bar. Work that is soon over shows nothing.
void ShowProgress(std::string_view text, double fraction = -1);
void ClearProgress();

}  // namespace scoresheet
