// compile-wasm MILLISECONDS [--no-epochs] < MODULE > MACHINE_CODE
//
// A module can be built to take a compiler any time or memory, so this is a process of its own.
// SIGPROF ends it after so much processor time. If the module is refused, it writes why, and exits
// with 1.

#include <sys/resource.h>
#include <sys/time.h>
#include <wabt/binary-reader-ir.h>
#include <wabt/binary-reader.h>
#include <wabt/binary-writer.h>
#include <wabt/expr-visitor.h>
#include <wabt/ir.h>

#include <cstdlib>
#include <iostream>
#include <iterator>

#include "engine/script/wasm/wasmtime.h"

namespace scoresheet::script::wasm {
namespace {

[[noreturn]] void Refuse(const std::string& cause) {
  std::cout << cause << std::flush;
  std::_Exit(1);
}

void Check(wasmtime_error_t* error) {
  if (error != nullptr) Refuse(TakeMessage(error));
}

void LimitThisProcess(int64_t processor_ms) {
  constexpr rlim_t kBytes = rlim_t{2} << 30;
  constexpr rlimit kMemory{kBytes, kBytes};
  constexpr rlimit kNoCoreDump{};
  const itimerval timer{.it_value = {processor_ms / 1000, processor_ms % 1000 * 1000}};
  setrlimit(RLIMIT_DATA, &kMemory);
  setrlimit(RLIMIT_CORE, &kNoCoreDump);
  setpriority(PRIO_PROCESS, 0, 10);
  setitimer(ITIMER_PROF, &timer, nullptr);
}

// Only memory and globals are put back after a call, so a module may change nothing else.
class LastingChanges final : public wabt::ExprVisitor::DelegateNop {
 public:
  wabt::Result OnDataDropExpr(wabt::DataDropExpr*) override { Found("data.drop"); }
  wabt::Result OnElemDropExpr(wabt::ElemDropExpr*) override { Found("elem.drop"); }
  wabt::Result OnTableCopyExpr(wabt::TableCopyExpr*) override { Found("table.copy"); }
  wabt::Result OnTableFillExpr(wabt::TableFillExpr*) override { Found("table.fill"); }
  wabt::Result OnTableGrowExpr(wabt::TableGrowExpr*) override { Found("table.grow"); }
  wabt::Result OnTableInitExpr(wabt::TableInitExpr*) override { Found("table.init"); }
  wabt::Result OnTableSetExpr(wabt::TableSetExpr*) override { Found("table.set"); }

  [[noreturn]] static void Found(const std::string& what) {
    Refuse("it uses " + what + ", which would outlast a call");
  }
};

void Export(wabt::Module& module, std::string name, wabt::ExternalKind kind, wabt::Var var) {
  auto field = std::make_unique<wabt::ExportModuleField>();
  field->export_ = {std::move(name), kind, std::move(var)};
  module.AppendField(std::move(field));
}

// Gives the host all that it needs to snapshot an instance, and to restore one.
std::vector<uint8_t> Prepare(const std::string& bytes) {
  wabt::Features features;
  features.enable_tail_call();
  const wabt::ReadBinaryOptions options(features, nullptr, /*read_debug_names=*/true,
                                        /*stop_on_first_error=*/true,
                                        /*fail_on_custom_section_error=*/false);
  wabt::Errors errors;
  wabt::Module module;
  if (Failed(ReadBinaryIr("", bytes.data(), bytes.size(), options, &errors, &module))) {
    Refuse(errors.empty() ? "it cannot be read" : errors.back().message);
  }

  LastingChanges changes;
  for (wabt::Func* function : module.funcs) wabt::ExprVisitor(&changes).VisitFunc(function);
  size_t exported = 0;
  for (wabt::Index index = 0; index < module.globals.size(); ++index) {
    const wabt::Global& global = *module.globals[index];
    if (!global.mutable_) continue;
    if (global.type.IsRef()) LastingChanges::Found("a mutable global that holds a reference");
    Export(module, GlobalExport(exported++), wabt::ExternalKind::Global, wabt::Var(index, {}));
  }
  if (!module.starts.empty()) {
    Export(module, kStartExport, wabt::ExternalKind::Func, *module.starts.front());
    module.starts.clear();
  }

  wabt::MemoryStream stream;
  const wabt::WriteBinaryOptions plainly(features, /*canonicalize_lebs=*/true,
                                         /*relocatable=*/false, /*write_debug_names=*/true);
  if (Failed(WriteBinaryModule(&stream, &module, plainly))) Refuse("it cannot be written again");
  return std::move(stream.output_buffer().data);
}

std::string Compile(const std::string& bytes, Epochs epochs) {
  wasm_config_t* config = NewConfig(epochs);
  // With a target named, the code does not need the features of the processor that built it.
#ifdef __x86_64__
  Check(wasmtime_config_target_set(config, "x86_64-unknown-linux-gnu"));
#else
  Check(wasmtime_config_target_set(config, "aarch64-unknown-linux-gnu"));
#endif
  wasm_engine_t* engine = wasm_engine_new_with_config(config);
  Check(wasmtime_module_validate(engine, reinterpret_cast<const uint8_t*>(bytes.data()),
                                 bytes.size()));
  const std::vector<uint8_t> prepared = Prepare(bytes);
  wasmtime_module_t* module = nullptr;
  Check(wasmtime_module_new(engine, prepared.data(), prepared.size(), &module));
  wasm_byte_vec_t code;
  Check(wasmtime_module_serialize(module, &code));
  return TakeBytes(code);
}

}  // namespace
}  // namespace scoresheet::script::wasm

// NOLINTNEXTLINE(bugprone-exception-escape): running out of memory ends it, as it should.
int main(int argc, char** argv) {
  namespace wasm = scoresheet::script::wasm;
  const bool no_epochs = argc == 3 && std::string_view(argv[2]) == "--no-epochs";
  if (argc != 2 && !no_epochs) return 2;
  wasm::LimitThisProcess(std::strtol(argv[1], nullptr, 10));
  std::ios::sync_with_stdio(false);
  const std::string bytes(std::istreambuf_iterator<char>(std::cin), {});
  std::cout << wasm::Compile(bytes, no_epochs ? wasm::Epochs::kOff : wasm::Epochs::kOn)
            << std::flush;
  return std::cout ? 0 : 2;
}
