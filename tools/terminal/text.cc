#include "tools/terminal/text.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>

#include "engine/core/status.h"

namespace scoresheet {
namespace {

using Clock = std::chrono::steady_clock;

// There is one terminal, so there is one of these. One thread writes at a time.
struct ProgressLine {
  const bool possible = isatty(STDERR_FILENO) != 0;
  bool shown = false;
  Clock::time_point due = Clock::now() + std::chrono::milliseconds(300);
} progress_line;

int output_error = 0;

void Put(std::string_view text, std::FILE* file) {
  if (std::fwrite(text.data(), 1, text.size(), file) < text.size() && file == stdout) {
    output_error = errno;
  }
}

// The UTF-8 sequence that `text` starts with. Empty if there is none.
std::string_view FirstLetter(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text.front());
  if (lead < 0x80) return text.substr(0, 1);
  const std::string_view letter = text.substr(0, lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4);
  return IsUtf8(letter) ? letter : "";
}

uint32_t CodePoint(std::string_view letter) {
  uint32_t code = static_cast<uint8_t>(letter.front());
  if (letter.size() > 1) code &= 0x7FU >> letter.size();
  for (const char byte : letter.substr(1)) code = code << 6 | (byte & 0x3F);
  return code;
}

bool IsControl(uint32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  while (!text.empty()) {
    const std::string_view letter = FirstLetter(text);
    const uint32_t code = letter.empty() ? static_cast<uint8_t>(text.front()) : CodePoint(letter);
    if (!letter.empty() && !IsControl(code)) {
      shown += letter;
    } else if (code == '\n' || code == '\t') {
      shown += code == '\n' ? "\\n" : "\\t";
    } else {
      shown += letter.size() > 1 ? fmt::format("\\u{:04x}", code) : fmt::format("\\x{:02x}", code);
    }
    text.remove_prefix(std::max<size_t>(letter.size(), 1));
  }
  return shown;
}

std::string Indented(std::string_view text, size_t spaces) {
  std::string lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (!line.empty()) lines.append(spaces, ' ').append(Printable(line));
    lines += '\n';
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

std::string Wrapped(std::string text, size_t width) {
  for (size_t start = 0; text.size() - start > width;) {
    size_t space = text.rfind(' ', start + width);
    if (space == std::string::npos || space < start) space = text.find(' ', start);
    if (space == std::string::npos) break;
    text[space] = '\n';
    start = space + 1;
  }
  return text;
}

std::string Grouped(uint64_t number) { return GroupedDigits(std::to_string(number)); }

std::string GroupedDigits(std::string number) {
  const size_t first_digit = number.starts_with('-') ? 1 : 0;
  const size_t point = std::min(number.find('.'), number.size());
  for (size_t end = point; end > first_digit + 3; end -= 3) number.insert(end - 3, 1, ',');
  return number;
}

std::string Count(uint64_t number, std::string_view one, std::string_view many) {
  if (number == 1) return fmt::format("1 {}", one);
  if (many.empty()) return fmt::format("{} {}s", Grouped(number), one);
  return fmt::format("{} {}", Grouped(number), many);
}

void Write(std::string_view text) {
  if (text.empty()) return;
  ClearProgress();
  Put(text, stdout);
}

int FlushOutput() {
  if (std::fflush(stdout) != 0) output_error = errno;
  return output_error == 0 && std::ferror(stdout) != 0 ? EIO : output_error;
}

void WriteStderr(std::string_view text) {
  ClearProgress();
  FlushOutput();
  Put(text, stderr);
}

void ShowProgress(std::string_view text, double fraction) {
  if (!progress_line.possible || Clock::now() < progress_line.due) return;
  constexpr int kBarWidth = 24;
  std::string bar;
  if (fraction >= 0) {
    fraction = std::min(fraction, 1.0);
    const std::string filled(static_cast<size_t>(fraction * kBarWidth), '#');
    bar = fmt::format("[{:<{}}] {:3.0f}%  ", filled, kBarWidth, fraction * 100);
  }
  WriteStderr(bar + Printable(text));
  progress_line.shown = true;
  progress_line.due = Clock::now() + std::chrono::milliseconds(100);
}

void ClearProgress() {
  if (std::exchange(progress_line.shown, false)) Put("\r\x1b[K", stderr);
}

}  // namespace scoresheet
