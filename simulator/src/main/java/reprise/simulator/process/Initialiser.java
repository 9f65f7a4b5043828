package reprise.simulator.process;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Reads from a class's bytecode what its static fields held once it had been initialised.
 *
 * <p>The initialiser cannot be run again, since it sets final fields, and by the time we look the
 * app has changed the rest. So only the plain cases are understood, which are nearly all of them.
 */
final class Initialiser implements Opcodes {
  /** What a field starts as. */
  sealed interface Start {}

  /** A number, a string or null. Null also stands for zero and false. */
  record Constant(Object value) implements Start {}

  /** A new object, made from nothing or from one number, and not touched again. */
  record Fresh(Number argument) implements Start {}

  /** An executor, however it was made. */
  record Pool() implements Start {}

  /** Anything else. */
  record Computed() implements Start {}

  private final ClassReader reader;
  private final Map<String, Start> starts = new HashMap<>();
  private final Set<String> finals = new HashSet<>();
  private final Set<String> assigned = new HashSet<>();
  private final Set<String> followed = new HashSet<>();

  private Initialiser(ClassReader reader) {
    this.reader = reader;
  }

  /** The start of each static field that could have changed since, by name. */
  static Map<String, Start> of(Class<?> type) {
    String file = type.getName().replace('.', '/') + ".class";
    try (InputStream in = ClassLoader.getSystemResourceAsStream(file)) {
      return in == null ? Map.of() : new Initialiser(new ClassReader(in.readAllBytes())).read();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Map<String, Start> read() {
    reader.accept(
        new ClassVisitor(ASM9) {
          @Override
          public FieldVisitor visitField(
              int access, String name, String descriptor, String signature, Object value) {
            if ((access & ACC_STATIC) != 0) {
              starts.put(name, new Constant(value));
              if ((access & ACC_FINAL) != 0) {
                finals.add(name);
              }
            }
            return null;
          }
        },
        ClassReader.SKIP_CODE);
    starts.keySet().removeIf(name -> finals.contains(name) && isSet(name));
    if (!starts.isEmpty()) {
      follow("<clinit>()V", true);
    }
    starts.keySet().removeIf(name -> finals.contains(name) && !isMutable(starts.get(name)));
    return starts;
  }

  private static boolean isMutable(Start start) {
    return start instanceof Fresh || start instanceof Pool;
  }

  private boolean isSet(String name) {
    return ((Constant) starts.get(name)).value() != null;
  }

  /** Goes through a method that runs during initialisation, and those of this class it calls. */
  private void follow(String signature, boolean initialiser) {
    if (!followed.add(signature)) {
      return;
    }
    Set<String> calls = new LinkedHashSet<>();
    for (AbstractInsnNode instruction : code(signature).instructions) {
      if (instruction instanceof MethodInsnNode call && isOwn(call.owner)) {
        calls.add(call.name + call.desc);
      } else if (instruction instanceof FieldInsnNode field && isOwn(field.owner)) {
        if (field.getOpcode() == PUTSTATIC) {
          boolean plain = initialiser && assigned.add(field.name);
          Start start = plain ? stored(field.getPrevious()) : new Computed();
          boolean pool = field.desc.contains("Executor") && !(start instanceof Constant);
          starts.replace(field.name, pool ? new Pool() : start);
        } else if (field.getOpcode() == GETSTATIC && starts.get(field.name) instanceof Fresh) {
          starts.replace(field.name, new Computed());
        }
      }
    }
    calls.forEach(call -> follow(call, false));
  }

  private boolean isOwn(String owner) {
    return owner.equals(reader.getClassName());
  }

  /** What an instruction leaves for the store that follows it. */
  private static Start stored(AbstractInsnNode last) {
    if (last instanceof MethodInsnNode call && call.name.equals("<init>")) {
      if (call.desc.equals("()V")) {
        return new Fresh(0);
      }
      if (call.desc.matches("\\([IJZ]\\)V")
          && stored(last.getPrevious()) instanceof Constant argument) {
        return new Fresh((Number) argument.value());
      }
    }
    // A constant straight after a label is one arm of a choice.
    if (last.getPrevious() != null && last.getPrevious().getType() == AbstractInsnNode.LABEL) {
      return new Computed();
    }
    int opcode = last.getOpcode();
    if (last instanceof LdcInsnNode load
        && (load.cst instanceof Number || load.cst instanceof String)) {
      return new Constant(load.cst);
    }
    return switch (opcode) {
      case ACONST_NULL -> new Constant(null);
      case ICONST_M1, ICONST_0, ICONST_1, ICONST_2, ICONST_3, ICONST_4, ICONST_5 ->
          new Constant(opcode - ICONST_0);
      case LCONST_0, LCONST_1 -> new Constant(opcode - LCONST_0);
      case FCONST_0, FCONST_1, FCONST_2 -> new Constant(opcode - FCONST_0);
      case BIPUSH, SIPUSH -> new Constant(((IntInsnNode) last).operand);
      default -> new Computed();
    };
  }

  private MethodNode code(String signature) {
    int split = signature.indexOf('(');
    MethodNode method =
        new MethodNode(0, signature.substring(0, split), signature.substring(split), null, null);
    reader.accept(
        new ClassVisitor(ASM9) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String generic, String[] thrown) {
            return name.equals(method.name) && descriptor.equals(method.desc) ? method : null;
          }
        },
        ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    return method;
  }
}
