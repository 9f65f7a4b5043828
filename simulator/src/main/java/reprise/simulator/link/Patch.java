package reprise.simulator.link;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.SimpleRemapper;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Edits one framework class so that it links on a JVM.
 *
 * <p>Calls are bound statically and everything else is left alone, so stack traces, reflection and
 * start-up time are those of the real class.
 */
final class Patch {
  private static final Pattern RETURNS_HANDLE =
      Pattern.compile("(?i)(?!.*finalizer).*(create|init|copy|acquire|holder|getSurface).*");

  private static final Map<String, String> RENAMED =
      Map.of("sun/misc/Cleaner", "reprise/simulator/natives/LegacyCleaner");

  // Tags in a class file's constant pool.
  private static final int CLASS = 7;
  private static final int STRING = 8;
  private static final int METHOD = 10;

  private final ClassNode type;
  private final Bindings bindings;

  private Patch(ClassNode type, Bindings bindings) {
    this.type = type;
    this.bindings = bindings;
  }

  /** Whether a class may need editing, judged without decoding its code. */
  static boolean needed(ClassReader reader, ClassNode outline, Bindings bindings) {
    for (MethodNode method : outline.methods) {
      boolean isNative = (method.access & Opcodes.ACC_NATIVE) != 0;
      if (isNative || bindings.replacement(outline.name, method) != null) {
        return true;
      }
    }
    char[] text = new char[reader.getMaxStringLength()];
    for (int i = 1; i < reader.getItemCount(); i++) {
      int at = reader.getItem(i);
      boolean affected =
          switch (at == 0 ? 0 : reader.readByte(at - 1)) {
            case CLASS -> RENAMED.containsKey(reader.readUTF8(at, text));
            case STRING -> Image.PATHS.containsKey(reader.readUTF8(at, text));
            case METHOD ->
                bindings.redirects(
                    reader.readClass(at, text),
                    reader.readUTF8(reader.getItem(reader.readUnsignedShort(at + 2)), text));
            default -> false;
          };
      if (affected) {
        return true;
      }
    }
    return false;
  }

  /** The edited class file. A shadowed class keeps its natives, for the shadows to bind. */
  static byte[] apply(ClassReader reader, Bindings bindings, boolean shadowed) {
    ClassNode type = new ClassNode();
    reader.accept(new ClassRemapper(type, new SimpleRemapper(Opcodes.ASM9, RENAMED)), 0);
    Patch patch = new Patch(type, bindings);
    for (MethodNode method : List.copyOf(type.methods)) {
      patch.redirect(method);
      if (!shadowed) {
        patch.bind(method);
      }
    }
    ClassWriter writer = new ClassWriter(0);
    type.accept(writer);
    return writer.toByteArray();
  }

  private void redirect(MethodNode method) {
    for (AbstractInsnNode instruction : method.instructions.toArray()) {
      if (instruction instanceof MethodInsnNode call) {
        Bindings.Binding target = bindings.redirection(call);
        if (target != null) {
          method.instructions.set(call, invoke(target));
        }
      } else if (instruction instanceof LdcInsnNode load && Image.PATHS.containsKey(load.cst)) {
        load.cst = Image.PATHS.get(load.cst);
        String descriptor = "(Ljava/lang/String;)Ljava/lang/String;";
        method.instructions.insert(
            load,
            invoke(new Bindings.Binding(Type.getInternalName(Image.class), "path", descriptor)));
      }
    }
  }

  private void bind(MethodNode method) {
    Bindings.Binding replacement = bindings.replacement(type.name, method);
    boolean isNative = (method.access & Opcodes.ACC_NATIVE) != 0;
    if (replacement != null && (method.access & Opcodes.ACC_ABSTRACT) == 0) {
      if (!isNative && !method.name.equals("<init>")) {
        keepOriginal(method);
      }
      forward(method, replacement);
    } else if (isNative && NativeClasses.inert(type.name)) {
      clear(method);
      // Callers take a zero handle for failure.
      boolean handle = method.desc.endsWith(")J") && RETURNS_HANDLE.matcher(method.name).matches();
      method.visitInsn(handle ? Opcodes.LCONST_1 : zero(Type.getReturnType(method.desc)));
      method.visitInsn(Type.getReturnType(method.desc).getOpcode(Opcodes.IRETURN));
    } else if (isNative && !NativeClasses.inLibrary(type.name)) {
      refuse(method);
    }
  }

  private void keepOriginal(MethodNode method) {
    String name = method.name.equals("<clinit>") ? "clinit" : method.name;
    int access = method.access & ~(Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED);
    access |= Opcodes.ACC_PRIVATE | Opcodes.ACC_SYNTHETIC;
    MethodNode original = new MethodNode(access, name + Original.SUFFIX, method.desc, null, null);
    original.instructions = method.instructions;
    original.tryCatchBlocks = method.tryCatchBlocks;
    original.maxLocals = method.maxLocals;
    original.maxStack = method.maxStack;
    type.methods.add(original);
    if (method.name.equals("<clinit>")) {
      // Only <clinit> itself may assign a static final field.
      for (FieldNode field : type.fields) {
        if ((field.access & Opcodes.ACC_STATIC) != 0 && field.value == null) {
          field.access &= ~Opcodes.ACC_FINAL;
        }
      }
    }
  }

  private void forward(MethodNode method, Bindings.Binding target) {
    clear(method);
    if (method.name.equals("<init>")) {
      method.visitVarInsn(Opcodes.ALOAD, 0);
      method.visitMethodInsn(Opcodes.INVOKESPECIAL, type.superName, "<init>", "()V", false);
    }
    int slot = 0;
    for (Type parameter : Type.getArgumentTypes(target.descriptor())) {
      method.visitVarInsn(parameter.getOpcode(Opcodes.ILOAD), slot);
      slot += parameter.getSize();
    }
    method.instructions.add(invoke(target));
    Type wanted = Type.getReturnType(method.desc);
    Type given = Type.getReturnType(target.descriptor());
    if (given.getSort() == Type.VOID) {
      method.visitInsn(zero(wanted));
    } else if (wanted.getSort() >= Type.ARRAY && !wanted.equals(given)) {
      method.visitTypeInsn(Opcodes.CHECKCAST, wanted.getInternalName());
    } else if (wanted.getSort() == Type.INT && given.getSort() == Type.LONG) {
      method.visitInsn(Opcodes.L2I);
    } else if (wanted.getSort() == Type.LONG && given.getSort() == Type.INT) {
      method.visitInsn(Opcodes.I2L);
    }
    method.visitInsn(wanted.getOpcode(Opcodes.IRETURN));
  }

  private void refuse(MethodNode method) {
    clear(method);
    if (method.desc.equals("()V") && method.name.matches("(?i)_?native_?(class_?)?init")) {
      // Only looks up JNI ids, from <clinit>: an app may mention the class and never use it.
      method.visitInsn(Opcodes.RETURN);
      return;
    }
    String limit = Type.getInternalName(Limit.class);
    method.visitTypeInsn(Opcodes.NEW, limit);
    method.visitInsn(Opcodes.DUP);
    method.visitLdcInsn("Android's native " + type.name.replace('/', '.') + "." + method.name);
    method.visitMethodInsn(Opcodes.INVOKESPECIAL, limit, "<init>", "(Ljava/lang/String;)V", false);
    method.visitInsn(Opcodes.ATHROW);
  }

  private void clear(MethodNode method) {
    method.access &= ~Opcodes.ACC_NATIVE;
    method.instructions = new InsnList();
    method.tryCatchBlocks = new ArrayList<>();
    method.localVariables = null;
    method.visibleLocalVariableAnnotations = null;
    method.invisibleLocalVariableAnnotations = null;
    method.maxLocals = Type.getArgumentsAndReturnSizes(method.desc) >> 2;
    method.maxStack = method.maxLocals + 4;
  }

  private static MethodInsnNode invoke(Bindings.Binding target) {
    return new MethodInsnNode(
        Opcodes.INVOKESTATIC, target.owner(), target.name(), target.descriptor());
  }

  private static int zero(Type type) {
    return switch (type.getSort()) {
      case Type.VOID -> Opcodes.NOP;
      case Type.LONG -> Opcodes.LCONST_0;
      case Type.FLOAT -> Opcodes.FCONST_0;
      case Type.DOUBLE -> Opcodes.DCONST_0;
      case Type.ARRAY, Type.OBJECT -> Opcodes.ACONST_NULL;
      default -> Opcodes.ICONST_0;
    };
  }
}
