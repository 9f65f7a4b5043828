import static org.objectweb.asm.Opcodes.*;

import java.io.IOException;
import java.nio.file.*;
import java.util.*;
import java.util.stream.Stream;
import org.objectweb.asm.*;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.*;

/**
 * Replaces lambdas with classes, in place, in a directory of class files. d8 does this itself; dx
 * does not, and Android has no LambdaMetafactory at run time. Usage: Desugar DIR
 */
public final class Desugar {
  private static final Type OBJECT = Type.getType(Object.class);

  public static void main(String[] args) throws IOException {
    Path root = Path.of(args[0]);
    List<Path> files;
    try (Stream<Path> all = Files.walk(root)) {
      files = all.filter(p -> p.toString().endsWith(".class")).toList();
    }
    for (Path file : files) {
      ClassNode owner = new ClassNode();
      new ClassReader(Files.readAllBytes(file)).accept(owner, 0);
      int count = 0;
      boolean changed = false;
      for (MethodNode method : List.copyOf(owner.methods)) {
        for (AbstractInsnNode insn : method.instructions.toArray()) {
          if (insn instanceof InvokeDynamicInsnNode site
              && site.bsm.getOwner().equals("java/lang/invoke/LambdaMetafactory")) {
            ClassNode lambda = lambdaClass(owner, site, count++);
            write(root, lambda);
            method.instructions.set(
                site, new MethodInsnNode(INVOKESTATIC, lambda.name, "create$", site.desc));
            changed = true;
          } else if (insn instanceof MethodInsnNode call && isCovariantBufferCall(call)) {
            method.instructions.insert(call, new TypeInsnNode(CHECKCAST, call.owner));
            call.desc = call.desc.substring(0, call.desc.indexOf(')')) + ")Ljava/nio/Buffer;";
            changed = true;
          }
        }
      }
      if (changed) write(root, owner);
    }
  }

  /**
   * Debian's jars are compiled against JDK 9+, where ByteBuffer.flip() and so on return ByteBuffer.
   */
  private static boolean isCovariantBufferCall(MethodInsnNode call) {
    return call.owner.matches("java/nio/\\w+Buffer")
        && call.desc.endsWith(")L" + call.owner + ";")
        && call.name.matches("position|limit|mark|reset|clear|flip|rewind");
  }

  private static void write(Path root, ClassNode node) throws IOException {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    node.accept(writer);
    Files.write(root.resolve(node.name + ".class"), writer.toByteArray());
  }

  /** A class that stores the captured values and forwards to a static bridge in the owner. */
  private static ClassNode lambdaClass(ClassNode owner, InvokeDynamicInsnNode site, int index) {
    Type[] captured = Type.getArgumentTypes(site.desc);
    Set<String> interfaces =
        new LinkedHashSet<>(List.of(Type.getReturnType(site.desc).getInternalName()));
    Set<Type> signatures = new LinkedHashSet<>(List.of((Type) site.bsmArgs[0]));
    if (site.bsm.getName().equals("altMetafactory")) {
      int flags = (Integer) site.bsmArgs[3], at = 4;
      if ((flags & 1) != 0) interfaces.add("java/io/Serializable");
      for (int n = (flags & 2) != 0 ? (Integer) site.bsmArgs[at++] : 0; n > 0; n--) {
        interfaces.add(((Type) site.bsmArgs[at++]).getInternalName());
      }
      for (int n = (flags & 4) != 0 ? (Integer) site.bsmArgs[at++] : 0; n > 0; n--) {
        signatures.add((Type) site.bsmArgs[at++]);
      }
    }
    Method bridge = addBridge(owner, site, index);
    Type self = Type.getObjectType(owner.name + "$$Lambda$" + index);
    ClassNode lambda = new ClassNode();
    lambda.visit(
        V1_8,
        ACC_FINAL | ACC_SUPER | ACC_SYNTHETIC,
        self.getInternalName(),
        null,
        OBJECT.getInternalName(),
        interfaces.toArray(new String[0]));

    Method init = new Method("<init>", Type.VOID_TYPE, captured);
    GeneratorAdapter g = new GeneratorAdapter(ACC_PRIVATE, init, null, null, lambda);
    g.loadThis();
    g.invokeConstructor(OBJECT, Method.getMethod("void <init>()"));
    for (int i = 0; i < captured.length; i++) {
      lambda.visitField(ACC_PRIVATE | ACC_FINAL, "f$" + i, captured[i].getDescriptor(), null, null);
      g.loadThis();
      g.loadArg(i);
      g.putField(self, "f$" + i, captured[i]);
    }
    g.returnValue();

    g = new GeneratorAdapter(ACC_STATIC, new Method("create$", site.desc), null, null, lambda);
    g.newInstance(self);
    g.dup();
    g.loadArgs();
    g.invokeConstructor(self, init);
    g.returnValue();

    for (Type signature : signatures) {
      g =
          new GeneratorAdapter(
              ACC_PUBLIC, new Method(site.name, signature.getDescriptor()), null, null, lambda);
      for (int i = 0; i < captured.length; i++) {
        g.loadThis();
        g.getField(self, "f$" + i, captured[i]);
      }
      Type[] params = signature.getArgumentTypes();
      for (int i = 0; i < params.length; i++) {
        g.loadArg(i);
        convert(g, params[i], bridge.getArgumentTypes()[captured.length + i]);
      }
      g.visitMethodInsn(
          INVOKESTATIC,
          owner.name,
          bridge.getName(),
          bridge.getDescriptor(),
          (owner.access & ACC_INTERFACE) != 0);
      convert(g, bridge.getReturnType(), signature.getReturnType());
      g.returnValue();
    }
    return lambda;
  }

  /** The bridge lives in the owner because the lambda's target may be private. */
  private static Method addBridge(ClassNode owner, InvokeDynamicInsnNode site, int index) {
    Handle target = (Handle) site.bsmArgs[1];
    Type instantiated = (Type) site.bsmArgs[2], targetClass = Type.getObjectType(target.getOwner());
    List<Type> params = new ArrayList<>(List.of(Type.getArgumentTypes(site.desc)));
    params.addAll(List.of(instantiated.getArgumentTypes()));
    Method bridge =
        new Method(
            "lambda$bridge$" + index, instantiated.getReturnType(), params.toArray(new Type[0]));
    int access =
        ACC_STATIC | ACC_SYNTHETIC | ((owner.access & ACC_INTERFACE) != 0 ? ACC_PUBLIC : 0);
    GeneratorAdapter g = new GeneratorAdapter(access, bridge, null, null, owner);

    List<Type> wanted = new ArrayList<>(List.of(Type.getArgumentTypes(target.getDesc())));
    Type result = Type.getReturnType(target.getDesc());
    if (target.getTag() == H_NEWINVOKESPECIAL) {
      g.newInstance(result = targetClass);
      g.dup();
    } else if (target.getTag() != H_INVOKESTATIC) {
      wanted.add(0, params.get(0));
    }
    for (int i = 0; i < params.size(); i++) {
      g.loadArg(i);
      convert(g, params.get(i), wanted.get(i));
    }
    int opcode =
        switch (target.getTag()) {
          case H_INVOKESTATIC -> INVOKESTATIC;
          case H_INVOKEVIRTUAL -> INVOKEVIRTUAL;
          case H_INVOKEINTERFACE -> INVOKEINTERFACE;
          default -> INVOKESPECIAL;
        };
    g.visitMethodInsn(
        opcode, target.getOwner(), target.getName(), target.getDesc(), target.isInterface());
    convert(g, result, bridge.getReturnType());
    g.returnValue();
    return bridge;
  }

  /** Casts, boxes, unboxes, widens or drops the value on top of the stack. */
  private static void convert(GeneratorAdapter g, Type from, Type to) {
    boolean fromRef = from.getSort() >= Type.ARRAY, toRef = to.getSort() >= Type.ARRAY;
    if (from.equals(to)) return;
    if (to.getSort() == Type.VOID) {
      g.visitInsn(from.getSize() == 2 ? POP2 : POP);
    } else if (fromRef && toRef) {
      g.checkCast(to);
    } else if (toRef) {
      g.valueOf(from);
    } else if (!fromRef) {
      g.cast(from, to);
    } else if (from.getClassName().equals("java.lang.Character")) {
      g.unbox(Type.CHAR_TYPE);
      g.cast(Type.CHAR_TYPE, to);
    } else {
      g.unbox(to);
    }
  }
}
