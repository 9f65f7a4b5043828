#!/usr/bin/env python3
"""Turns Android's API signature file into a jar of class skeletons.

usage: api2jar.py current.txt CORE_JAR OUT_JAR
Classes in CORE_JAR are left out. Members' generics are erased. Methods are native where the class
format allows, so running one gives an UnsatisfiedLinkError that names it; the rest throw.
"""

from __future__ import annotations

import ast
import re
import struct
import sys
import zipfile
from collections.abc import Sequence
from pathlib import Path

FLAGS = dict(public=1, private=2, protected=4, static=8, final=0x10, volatile=0x40, transient=0x80, abstract=0x400)
STATIC, FINAL, VARARGS, NATIVE, INTERFACE, ABSTRACT, ANNOTATION, ENUM = (
    8,
    0x10,
    0x80,
    0x100,
    0x200,
    0x400,
    0x2000,
    0x4000,
)
PRIMITIVES = dict(void="V", boolean="Z", byte="B", char="C", short="S", int="I", long="J", float="F", double="D")
MODIFIERS = r"((?:(?:public|private|protected|static|final|abstract|default|volatile|transient|synchronized) )*)"


def parse(pattern: str, text: str) -> re.Match[str]:
    """Matches the start of a piece of the signature file, which must have this form."""
    match = re.match(pattern, text)
    if match is None:
        sys.exit(f"unexpected signature: {text}")
    return match


def u2(*values: int) -> bytes:
    return struct.pack(f">{len(values)}H", *values)


def table(items: Sequence[bytes]) -> bytes:
    return u2(len(items)) + b"".join(items)


def strip_annotations(line: str) -> str:
    line = re.sub(r'"(\\.|[^"\\])*"', '""', line)
    return re.sub(r"@(?!interface)[\w.]+(\((?:[^()]|\([^()]*\))*\))? ", "", line)


def erase(line: str) -> tuple[str, dict[str, str]]:
    """Returns the line without <...> parts, and the bounds of the type variables it declares."""
    plain, depth = "", 0
    groups: list[tuple[bool, list[str]]] = []
    for c in line:
        if c == "<" and depth == 0:
            declares = plain.endswith(" ") or re.search(r"(class|interface) [\w.]+$", plain)
            groups.append((bool(declares), []))
        depth += c == "<"
        if depth == 0:
            plain += c
        elif depth == 1 and c not in "<>":
            groups[-1][1].append(c)
        depth -= c == ">"
    declared = [p.split() for declares, text in groups if declares for p in "".join(text).split(",")]
    return re.sub(" +", " ", plain), {p[0]: p[2] if len(p) > 2 else "Object" for p in declared}


def internal(name: str) -> str:
    package, cls = parse(r"((?:[a-z][\w]*\.)*)([A-Z].*)", name).groups()
    return (package or "java.lang.").replace(".", "/") + cls.replace(".", "$")


def descriptor(name: str, bounds: dict[str, str]) -> str:
    dims = name.count("[]") + name.count("...")
    name = name.replace("[]", "").replace("...", "")
    while name in bounds:
        name = bounds[name]
    return "[" * dims + (PRIMITIVES.get(name) or f"L{internal(name)};")


def flags_of(modifiers: str) -> int:
    return sum(FLAGS.get(m, 0) for m in modifiers.split())


class Class:
    """One class of the signature file, collected as the parts of a class file."""

    def __init__(self, package: str, line: str, classes: dict[str, Class]) -> None:
        line, bounds = erase(strip_annotations(line))
        modifiers, kind, name, rest = parse(
            MODIFIERS + r"(class|interface|enum|@interface) ([\w.]+)(.*)\{", line
        ).groups()
        self.name = internal(f"{package}.{name}")
        self.variables = list(bounds)
        self.outer = self.name.rpartition("$")[0]
        self.bounds: dict[str, str] = {**(classes[self.outer].bounds if self.outer in classes else {}), **bounds}
        self.flags = (
            flags_of(modifiers)
            | {
                "class": 0,
                "enum": ENUM | FINAL,
                "interface": INTERFACE | ABSTRACT,
                "@interface": INTERFACE | ABSTRACT | ANNOTATION,
            }[kind]
        )
        if self.outer and kind != "class":
            self.flags |= STATIC
        parents = [internal(w) for w in rest.replace(",", " ").split() if w not in ("extends", "implements")]
        self.super = "java/lang/Enum" if kind == "enum" else "java/lang/Object"
        if kind == "class" and " extends " in rest:
            self.super = parents.pop(0)
        self.interfaces = parents + ["java/lang/annotation/Annotation"] * (kind == "@interface")
        self.pool: dict[bytes, int] = {}
        self.pool_size = 1
        self.fields: list[bytes] = []
        self.methods: dict[tuple[str, str], bytes] = {}
        self.nested = {self.name} if self.outer else set()
        if kind == "enum":
            self.method(1 | STATIC, "values", [], f"[L{self.name};")
            self.method(1 | STATIC, "valueOf", ["Ljava/lang/String;"], f"L{self.name};")

    def constant(self, tag: int, data: bytes) -> bytes:
        entry = bytes([tag]) + data
        if entry not in self.pool:
            self.pool[entry] = self.pool_size
            self.pool_size += 2 if tag in (5, 6) else 1
        return u2(self.pool[entry])

    def utf8(self, text: str) -> bytes:
        data = text.encode("utf-8", "surrogatepass").replace(b"\0", b"\xc0\x80")
        return self.constant(1, u2(len(data)) + data)

    def cls(self, name: str) -> bytes:
        return self.constant(7, self.utf8(name))

    def attribute(self, name: str, data: bytes) -> bytes:
        return self.utf8(name) + struct.pack(">I", len(data)) + data

    def value(self, desc: str, text: str) -> bytes:
        if desc == "Ljava/lang/String;":
            return self.constant(8, self.utf8(ast.literal_eval(parse(r'"(\\.|[^"\\])*"', text)[0])))
        text = text.split(";")[0]
        if desc in "FD":
            special = {"(0.0/0.0)": "nan", "(1.0/0.0)": "inf", "(-1.0/0.0)": "-inf"}
            number = float(special.get(text.replace("f", ""), text.rstrip("f")))
            return (
                self.constant(4, struct.pack(">f", number))
                if desc == "F"
                else self.constant(6, struct.pack(">d", number))
            )
        number = text == "true" if desc == "Z" else int(text.rstrip("L"))
        return (
            self.constant(5, struct.pack(">q", number)) if desc == "J" else self.constant(3, struct.pack(">i", number))
        )

    def method(self, flags: int, name: str, params: Sequence[str], result: str, throws: Sequence[str] = ()) -> None:
        attributes = [self.attribute("Exceptions", table([self.cls(t) for t in throws]))] if throws else []
        if flags & ABSTRACT:
            pass
        elif name == "<init>" or self.flags & INTERFACE:
            error = self.cls("java/lang/UnsupportedOperationException")
            init = self.constant(10, error + self.constant(12, self.utf8("<init>") + self.utf8("()V")))
            code = b"\xbb" + error + b"\x59\xb7" + init + b"\xbf"  # new, dup, invokespecial, athrow
            attributes.append(self.attribute("Code", u2(2, 1 + 2 * len(params), 0, len(code)) + code + u2(0, 0)))
        else:
            flags |= NATIVE
        desc = f"({''.join(params)}){result}"
        self.methods[name, desc] = u2(flags) + self.utf8(name) + self.utf8(desc) + table(attributes)

    def member(self, raw: str) -> None:
        kind = raw.split()[0]
        line, bounds = erase(strip_annotations(raw).split(" = ")[0])
        bounds = {**self.bounds, **bounds}
        modifiers, rest = parse(r"\w+ " + MODIFIERS + "(.*)", line).groups()
        flags = flags_of(modifiers)
        if kind in ("field", "enum_constant"):
            type_name, name = rest.rstrip(";").split()
            desc = descriptor(type_name, bounds)
            value = raw.partition(f" {name} = ")[2]
            attributes = [self.attribute("ConstantValue", self.value(desc, value))] if value else []
            flags |= ENUM * (kind == "enum_constant")
            self.fields.append(u2(flags) + self.utf8(name) + self.utf8(desc) + table(attributes))
            return
        head, params, throws = parse(r"(.*?)\((.*?)\)(?: throws ([^;]*))?", rest).groups()
        flags |= VARARGS * params.endswith("...")
        params = [descriptor(p, bounds) for p in params.split(", ") if p]
        throws = [descriptor(t, bounds)[1:-1] for t in (throws or "").split(", ") if t]
        if kind == "ctor":
            if self.outer and not self.flags & STATIC:
                params.insert(0, f"L{self.outer};")
            self.method(flags, "<init>", params, "V", throws)
        else:
            if self.flags & INTERFACE and not flags & STATIC and "default" not in modifiers:
                flags |= ABSTRACT
            result, name = head.split()
            self.method(flags, name, params, descriptor(result, bounds), throws)

    def encode(self, classes: dict[str, Class]) -> bytes:
        inner = [
            self.cls(n) + self.cls(classes[n].outer) + self.utf8(n.rpartition("$")[2]) + u2(classes[n].flags)
            for n in sorted(self.nested)
        ]
        attributes = [self.attribute("InnerClasses", table(inner))] if inner else []
        if self.variables:  # lets javac accept Creator<T> and the like
            parents = "".join(f"L{p};" for p in [self.super] + self.interfaces)
            variables = "".join(f"{v}:Ljava/lang/Object;" for v in self.variables)
            attributes.append(self.attribute("Signature", self.utf8(f"<{variables}>{parents}")))
        body = (
            u2(self.flags & ~0xE | 1 | (0 if self.flags & INTERFACE else 0x20))
            + self.cls(self.name)
            + self.cls(self.super)
            + table([self.cls(i) for i in self.interfaces])
            + table(self.fields)
            + table(list(self.methods.values()))
            + table(attributes)
        )
        return b"\xca\xfe\xba\xbe" + u2(0, 52, self.pool_size) + b"".join(self.pool) + body


def main(api: str, core_jar: str, out_jar: str) -> None:
    skip = set(zipfile.ZipFile(core_jar).namelist())
    classes: dict[str, Class] = {}
    current: Class | None = None
    package = ""
    for line in Path(api).read_text("utf-8").split("\n"):
        if line.startswith("package "):
            package = line.split()[-2]
        elif line.startswith("    "):
            if current:
                current.member(line.strip())
        elif line.rstrip().endswith("{"):
            current = Class(package, line.strip(), classes)
            if current.name + ".class" in skip:
                current = None
                continue
            classes[current.name] = current
            if current.outer in classes:
                classes[current.outer].nested.add(current.name)
    with zipfile.ZipFile(out_jar, "w") as jar:
        for name, cls in classes.items():
            jar.writestr(zipfile.ZipInfo(name + ".class"), cls.encode(classes))


if __name__ == "__main__":
    main(*sys.argv[1:])
