// art-verify: runs ART's own DEX and bytecode verifiers over an APK, JAR or DEX file.
//
// A device verifies in two modes, and each can reject code that the other lets through:
//  - at run time, an argument of the wrong class is a VerifyError (dex2oat only calls it "soft");
//  - at install time, dex2oat also checks the code that follows an unresolved reference.
// Both are run here. Built with -fno-access-control to reach the verifier's messages.
#include <unistd.h>

#include <iostream>

#include "base/logging.h"
#include "base/mem_map.h"
#include "class_linker-inl.h"
#include "compiler_callbacks.h"
#include "dex/art_dex_file_loader.h"
#include "dex/class_accessor-inl.h"
#include "dex/descriptors_names.h"
#include "handle_scope-inl.h"
#include "interpreter/unstarted_runtime.h"
#include "mirror/class-inl.h"
#include "mirror/class_loader.h"
#include "mirror/throwable.h"
#include "runtime.h"
#include "scoped_thread_state_change-inl.h"
#include "verifier/class_verifier.h"
#include "verifier/method_verifier.h"
#include "well_known_classes.h"

using namespace art;
using namespace art::verifier;

namespace {

constexpr uint32_t kTargetSdk = 30;
constexpr auto kQuiet = HardFailLogMode::kLogNone;

struct Findings {
  std::string hard;
  std::vector<std::string> soft;
};

// Collects the messages of methods that pass with soft failures.
struct SoftCollector : CompilerCallbacks, VerifierCallback {
  explicit SoftCollector(Findings* f) : CompilerCallbacks(CallbackMode::kCompileApp), findings(f) {}
  void MethodVerified(MethodVerifier* v) override {
    for (size_t i = 0; i < v->failures_.size(); i++) {
      const bool locking = v->failures_[i] == VERIFY_ERROR_LOCKING;  // ART gives these no text
      findings->soft.push_back(v->failure_messages_[i]->str() + (locking ? "unbalanced monitor" : ""));
    }
  }
  void ClassRejected(ClassReference) override {}
  VerifierDeps* GetVerifierDeps() const override { return nullptr; }
  void SetDontCompile(ArtMethod*, bool) override {}
  void SetMustCountLocks(ArtMethod*, bool) override {}
  Findings* findings;
};

Findings Verify(Thread* self, const DexFile& dex, const dex::ClassDef& def, Handle<mirror::ClassLoader> loader) {
  Findings found;
  ClassLinker* linker = Runtime::Current()->GetClassLinker();
  const char* descriptor = dex.GetClassDescriptor(def);
  const std::string name = PrettyDescriptor(descriptor);
  StackHandleScope<2> hs(self);
  auto cache = hs.NewHandle(linker->RegisterDexFile(dex, loader.Get()));
  auto klass = hs.NewHandle(linker->FindClass(self, descriptor, loader));

  if (klass == nullptr) {
    // A missing parent may exist on a device; any other link error is the class's own fault.
    ObjPtr<mirror::Throwable> error = self->GetException();
    const std::string type = error->GetClass()->PrettyDescriptor(), dump = error->Dump();
    self->ClearException();
    if (type != "java.lang.NoClassDefFoundError" && type != "java.lang.ClassNotFoundException") {
      return {name + ": " + dump.substr(0, dump.find('\n')), {}};
    }
    found.soft.push_back(name + ": cannot load: " + dump.substr(0, dump.find('\n')));
  } else if (&klass->GetDexFile() != &dex) {
    return {"", {name + ": not verified: hidden by the class in " + klass->GetDexFile().GetLocation()}};
  } else {
    FailureKind kind = ClassVerifier::VerifyClass(self, klass.Get(), /*callbacks=*/nullptr,
                                                  /*allow_soft_failures=*/false, kQuiet, kTargetSdk, &found.hard);
    if (kind == FailureKind::kHardFailure || kind == FailureKind::kNoFailure) return found;
  }

  // Something did not resolve: go over the class again as dex2oat does.
  SoftCollector collector(&found);
  ClassAccessor accessor(dex, def);
  for (const ClassAccessor::Method& m : accessor.GetMethods()) {
    ArtMethod* resolved = linker->ResolveMethod<ClassLinker::ResolveMode::kNoChecks>(
        m.GetIndex(), cache, loader, /*referrer=*/nullptr, m.GetInvokeType(def.access_flags_));
    self->ClearException();
    std::string message;
    auto result =
        MethodVerifier::VerifyMethod(self, linker, Runtime::Current()->GetArenaPool(), m.GetIndex(), &dex, cache,
                                     loader, def, m.GetCodeItem(), resolved, m.GetAccessFlags(), &collector, &collector,
                                     /*allow_soft_failures=*/true, kQuiet, /*need_precise_constants=*/false, kTargetSdk,
                                     /*aot_mode=*/true, &message);
    if (result.kind == FailureKind::kHardFailure) {
      found.hard += (found.hard.empty() ? "Verifier rejected class " + name + ": " : "\n ") + message;
    }
  }
  return found;
}

[[noreturn]] void Exit(int status) {
  std::cout.flush();
  _exit(status);  // The runtime was never started, so there is nothing to shut down.
}

[[noreturn]] void Fail(const std::string& message) {
  std::cerr << message << "\n";
  Exit(2);
}

// Opens every classes*.dex with structure and checksum checks on.
void Open(const std::string& path, std::vector<const DexFile*>* out) {
  if (access(path.c_str(), R_OK) != 0) Fail("art-verify: cannot read " + path);
  std::vector<std::unique_ptr<const DexFile>> files;
  std::string error;
  if (!ArtDexFileLoader().Open(path.c_str(), path, /*verify=*/true, /*verify_checksum=*/true, &error, &files)) {
    std::cout << "HARD " << path << ": " << error << "\n";
    Exit(1);
  }
  for (auto& file : files) out->push_back(file.release());
}

}  // namespace

int main(int argc, char** argv) {
  const char* usage = "usage: art-verify [--soft] [--classpath FILE]... FILE...   (FILE: .apk, .jar or .dex)";
  RuntimeOptions options = {{"-Xno-sig-chain", nullptr}};
  std::vector<std::string> inputs, extras;
  bool show_soft = false;
  for (int i = 1; i < argc; i++) {
    const std::string arg = argv[i];
    if (arg == "--soft")
      show_soft = true;
    else if (arg == "--classpath" && i + 1 < argc)
      extras.push_back(argv[++i]);
    else if (arg.rfind("-X", 0) == 0)
      options.emplace_back(arg, nullptr);
    else if (arg[0] == '-')
      Fail(usage);
    else
      inputs.push_back(arg);
  }
  if (inputs.empty()) Fail(usage);

  Locks::Init();
  InitLogging(argv, Runtime::Abort);
  MemMap::Init();
  if (!Runtime::Create(options, /*ignore_unrecognized=*/false)) Fail("art-verify: cannot create the runtime");
  Thread* self = Thread::Current();
  self->TransitionFromRunnableToSuspended(kNative);
  interpreter::UnstartedRuntime::Initialize();
  WellKnownClasses::Init(self->GetJniEnv());

  std::vector<const DexFile*> dex_files;
  for (const auto& path : inputs) Open(path, &dex_files);
  const size_t to_verify = dex_files.size();
  for (const auto& path : extras) Open(path, &dex_files);

  ScopedObjectAccess soa(self);
  ClassLinker* linker = Runtime::Current()->GetClassLinker();
  linker->RunRootClinits(self);
  StackHandleScope<1> hs(self);
  auto loader = hs.NewHandle(soa.Decode<mirror::ClassLoader>(linker->CreatePathClassLoader(self, dex_files)));

  // Some illegal code (quickened opcodes, for one) trips a CHECK inside the verifier.
  static const char* current = "";
  android::base::SetAborter([](const char* message) {
    std::cout << "HARD " << PrettyDescriptor(current) << ": ART aborted, later classes not verified: " << message
              << "\n";
    Exit(1);
  });

  size_t total = 0, hard = 0, soft = 0;
  for (size_t d = 0; d < to_verify; d++) {
    for (uint32_t i = 0; i < dex_files[d]->NumClassDefs(); i++, total++) {
      const dex::ClassDef& def = dex_files[d]->GetClassDef(i);
      current = dex_files[d]->GetClassDescriptor(def);
      Findings found = Verify(self, *dex_files[d], def, loader);
      if (!found.hard.empty()) {
        hard++;
        std::cout << "HARD " << found.hard << "\n";
      } else if (!found.soft.empty()) {
        soft++;
        if (show_soft)
          for (const auto& message : found.soft) std::cout << "SOFT " << message << "\n";
      }
    }
  }
  std::cout << "classes=" << total << " ok=" << total - hard - soft << " soft=" << soft << " hard=" << hard << "\n";
  Exit(hard > 0);
}
