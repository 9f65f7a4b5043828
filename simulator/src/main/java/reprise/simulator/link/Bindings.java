package reprise.simulator.link;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** The {@link Replaces} and {@link Redirects} methods of the simulator's own jar, by target. */
final class Bindings {
  /** A static method of ours. */
  record Binding(String owner, String name, String descriptor) {
    /** Whether its parameters are the first of {@code actual}. */
    boolean accepts(Type[] actual) {
      Type[] declared = Type.getArgumentTypes(descriptor);
      for (int i = 0; i < declared.length; i++) {
        if (i == actual.length || !fits(declared[i], actual[i])) {
          return false;
        }
      }
      return true;
    }

    int arity() {
      return Type.getArgumentCount(descriptor);
    }

    private static boolean fits(Type declared, Type actual) {
      return declared.equals(actual)
          || (declared.getDescriptor().equals("Ljava/lang/Object;")
              && actual.getSort() >= Type.ARRAY);
    }
  }

  private final Map<String, List<Binding>> replacements = new HashMap<>();
  private final Map<String, List<Binding>> redirections = new HashMap<>();

  Bindings(ZipFile jar) throws IOException {
    for (ZipEntry entry : Collections.list(jar.entries())) {
      if (entry.getName().endsWith(".class")) {
        ClassNode type = new ClassNode();
        new ClassReader(jar.getInputStream(entry)).accept(type, ClassReader.SKIP_CODE);
        collect(type, Replaces.class, replacements);
        collect(type, Redirects.class, redirections);
      }
    }
  }

  /** Of the replacements that fit the method, the one with most parameters; or null. */
  Binding replacement(String owner, MethodNode method) {
    if (!replacements.containsKey(owner)) {
      return null;
    }
    String name =
        switch (method.name) {
          case "<init>" -> "constructor";
          case "<clinit>" -> "staticInitializer";
          case "constructor", "staticInitializer" -> "";
          default -> method.name;
        };
    boolean isStatic = (method.access & Opcodes.ACC_STATIC) != 0;
    return find(replacements.get(owner), name, operands(owner, method.desc, isStatic));
  }

  /** The method that takes the place of the call, or null. */
  Binding redirection(MethodInsnNode call) {
    if (!redirections.containsKey(call.owner)) {
      return null;
    }
    Type[] operands = operands(call.owner, call.desc, call.getOpcode() == Opcodes.INVOKESTATIC);
    Binding found = find(redirections.get(call.owner), call.name, operands);
    return found != null && found.arity() == operands.length ? found : null;
  }

  /** Whether any call to a method of this name may be redirected. */
  boolean redirects(String owner, String name) {
    List<Binding> candidates = redirections.get(owner);
    return candidates != null && candidates.stream().anyMatch(each -> each.name.equals(name));
  }

  /** What a call takes from the stack: the receiver, if any, and the arguments. */
  static Type[] operands(String owner, String descriptor, boolean isStatic) {
    return Type.getArgumentTypes(
        isStatic ? descriptor : "(L" + owner + ";" + descriptor.substring(1));
  }

  private static Binding find(List<Binding> candidates, String name, Type[] operands) {
    Binding best = null;
    for (Binding candidate : candidates == null ? List.<Binding>of() : candidates) {
      if (candidate.name.equals(name)
          && candidate.accepts(operands)
          && (best == null || candidate.arity() > best.arity())) {
        best = candidate;
      }
    }
    return best;
  }

  private static void collect(ClassNode type, Class<?> marker, Map<String, List<Binding>> into) {
    int wanted = Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC;
    for (MethodNode method : type.methods) {
      if ((method.access & wanted) == wanted) {
        List<?> own = targets(method.invisibleAnnotations, marker);
        for (Object target : own.isEmpty() ? targets(type.invisibleAnnotations, marker) : own) {
          into.computeIfAbsent(target.toString().replace('.', '/'), name -> new ArrayList<>())
              .add(new Binding(type.name, method.name, method.desc));
        }
      }
    }
  }

  private static List<?> targets(List<AnnotationNode> annotations, Class<?> marker) {
    for (AnnotationNode annotation :
        annotations == null ? List.<AnnotationNode>of() : annotations) {
      if (annotation.desc.equals(Type.getDescriptor(marker))) {
        return (List<?>) annotation.values.get(1);
      }
    }
    return List.of();
  }
}
