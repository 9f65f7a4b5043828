#!/usr/bin/env python3
"""Adapts Android 10's class library to ART 11 and to Debian's ICU.

usage: patch_sources.py core|os SRC_DIR OUT_DIR
Copies the needed sources to OUT_DIR and edits them there; every edit must match.
"""

import re
import shutil
import sys
from pathlib import Path

mode, src, out = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]).resolve()
shutil.rmtree(out, ignore_errors=True)


def copy(source: str, dest: str) -> None:
    (out / dest).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(src / source, out / dest)


def edit(name: str | Path, pattern: str, replacement: str) -> None:
    text, count = re.subn(pattern, replacement, (out / name).read_text("utf-8"), flags=re.S)
    if not count:
        sys.exit(f"{name}: no match for {pattern}")
    (out / name).write_text(text, "utf-8")


def add_members(name: str, members: str) -> None:
    edit(name, r"\}\s*\Z", members + "\n}\n")


def core() -> None:
    """Copies and edits libcore: java.* and its native code."""
    lists = "".join(p.read_text() for p in src.glob("*_java_files.bp"))
    for path in set(
        re.findall(r'^\s*"((?:ojluni|luni|libart|dalvik|json|xml)/src/main/java/(.*\.java))"', lists, re.M)
    ):
        if "Java9LanguageFeatures" not in path[1]:
            copy(*path)
    for name in ("LambdaMetafactory", "SerializedLambda"):  # javac needs these to compile lambdas
        copy(f"ojluni/src/lambda/java/java/lang/invoke/{name}.java", f"java/lang/invoke/{name}.java")

    # Debian has upstream ICU4J, not Android's repackaged fork.
    for file in out.rglob("*.java"):
        text = file.read_bytes()
        if b"android.icu." in text:
            file.write_bytes(re.sub(rb'(?<!")\bandroid\.icu\.(?=impl|lang|math|text|util)', b"com.ibm.icu.", text))
    edit("java/text/DecimalFormat.java", "DecimalFormat_ICU58_Android", "DecimalFormat")
    edit(
        "java/time/format/DateTimeFormatterBuilder.java",
        r"= Calendar\.getDateTimeFormatString\(.*?;",
        "= ((com.ibm.icu.text.SimpleDateFormat) Calendar.getInstance(ULocale.forLocale(locale))"
        ".getDateTimeFormat(convertStyle(dateStyle), convertStyle(timeStyle), locale)).toPattern();",
    )
    edit(
        "sun/util/locale/provider/CalendarDataUtility.java",
        r"\(ULocale\.forLocale\(locale\), calendarType\)",
        '(ULocale.forLocale(locale).setKeywordValue("calendar", calendarType))',
    )

    # Fields that ART 11's C++ mirror classes have.
    add_members(
        "dalvik/system/ClassExt.java",
        "private Object instanceJfieldIDs, jmethodIDs, staticJfieldIDs; private Class<?> obsoleteClass;",
    )
    add_members("java/lang/DexCache.java", "private ClassLoader classLoader;")

    # Native methods that ART 11 registers (it aborts on an undeclared one), and one that it dropped.
    add_members(
        "java/lang/Thread.java", "@dalvik.annotation.optimization.FastNative private native int getNativeTid();"
    )
    add_members("dalvik/system/BaseDexClassLoader.java", "private native String[] computeClassLoaderContextsNative();")
    add_members(
        "dalvik/system/VMRuntime.java",
        """
        static native void bootCompleted();
        static native void doNotInitializeInAot();
        static native void resetJitCounters();
        static native boolean isValidClassLoaderContext(String context);
        native void setDisabledCompatChangesNative(long[] changes);""",
    )
    edit(
        "dalvik/system/VMRuntime.java",
        r"@FastNative\s+public native boolean isDebuggerActive\(\);",
        "public boolean isDebuggerActive() { return VMDebug.isDebuggerConnected(); }",
    )
    edit(
        "dalvik/system/ZygoteHooks.java",
        r"void nativePostForkSystemServer\(\)",
        "void nativePostForkSystemServer(int f)",
    )
    edit("dalvik/system/ZygoteHooks.java", r"nativePostForkSystemServer\(\)", "nativePostForkSystemServer(0)")

    # ART 11 initialises FileDescriptor before libcore's natives are loaded.
    edit("java/io/FileDescriptor.java", r"= dupFd\(", "= new FileDescriptor(")

    # ART 11 looks these intrinsics up at start; nothing in this class library calls them.
    fp16 = [
        "short ceil(short a)",
        "short floor(short a)",
        "short rint(short a)",
        "float toFloat(short a)",
        "short toHalf(float a)",
    ]
    fp16 += [f"boolean {n}(short a, short b)" for n in ("greater", "greaterEquals", "less", "lessEquals")]
    body = "".join(f"public static {m} {{ throw new UnsupportedOperationException(); }}\n" for m in fp16)
    (out / "libcore/util/FP16.java").write_text("package libcore.util;\npublic final class FP16 {\n" + body + "}\n")

    # Native half.
    for part in ("luni", "ojluni"):
        shutil.copytree(src / part / "src/main/native", out / part)
    copy("dalvik/src/main/native/org_apache_harmony_dalvik_NativeTestTarget.cpp", "luni/NativeTestTarget.cpp")
    # Debian's ICU4C has its data linked in, so there is no file to map.
    edit("luni/libcore_icu_ICU.cpp", r"icu_datamap_from_runtime_module_ = IcuDataMap::Create.*?\}", "")
    # Debian has no fdlibm: StrictMath uses the C library.
    edit("ojluni/StrictMath.c", r'"[./]*external/fdlibm/fdlibm\.h"', "<math.h>")
    edit("ojluni/StrictMath.c", r"\bieee_", "")


def os() -> None:
    """Copies and edits Looper, Handler and their neighbours."""
    for name in (
        "os/AsyncTask os/ConditionVariable os/CountDownTimer os/Handler os/HandlerThread os/Looper "
        "os/Message os/MessageQueue os/ThreadLocalWorkSource util/AndroidRuntimeException "
        "util/ContainerHelpers util/Printer util/SparseArray"
    ).split():
        copy(f"core/java/android/{name}.java", f"android/{name}.java")
    copy(
        "core/java/com/android/internal/util/GrowingArrayUtils.java", "com/android/internal/util/GrowingArrayUtils.java"
    )
    for file in out.rglob("*.java"):  # drop Android's documentation annotations
        for qualified, name in re.findall(r"import ([\w.]*\.annotations?\.(\w+));", file.read_text("utf-8")):
            if not qualified.startswith("java."):
                edit(file, rf"import {qualified};|@{name}\b(\([^()]*\))?", "")
    edit("android/os/Message.java", r"@android\.annotation\.NonNull", "")
    edit("android/util/SparseArray.java", r" && UtilConfig\.\w+", "")
    # Only protobuf dumps and Binder transport are cut; the queueing logic is untouched.
    for name in ("Looper", "Message", "MessageQueue"):
        edit(f"android/os/{name}.java", r"\n    (public )?void writeToProto\(.*?\n    \}", "")
        edit(f"android/os/{name}.java", r"import [\w.]*Proto\w*;", "")
    edit(
        "android/os/Handler.java",
        r"\n    (final IMessenger getIMessenger|private final class MessengerImpl).*?\n    \}",
        "",
    )
    edit("android/os/Handler.java", r"IMessenger mMessenger;", "")
    edit("android/os/Message.java", r"TimeUtils\.formatDuration\((when - now), b\)", r'b.append(\1).append("ms")')
    edit("android/os/Message.java", r"import android\.util\.TimeUtils;", "")


{"core": core, "os": os}[mode]()
