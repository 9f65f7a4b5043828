package reprise.simulator.process;

import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Writes the JDK classes that the kernel redefines, patched to call it.
 *
 * <p>It patches the JDK that it runs on, at set-up, and fails if a method that it needs has gone.
 * Redefinition can change only the bodies of methods.
 */
public final class JdkPatches implements Opcodes {
  private static final String KERNEL = "reprise/simulator/kernel/Kernel";
  private static final String LIFE = "reprise/simulator/kernel/Life";
  private static final String MOUNTS = "reprise/simulator/kernel/Mounts";
  private static final Type STRING = Type.getType(String.class);
  private static final Type FILE = Type.getObjectType("java/io/File");
  private static final Type BYTES = Type.getType(byte[].class);

  /** The methods of {@code java.io.FileSystem} that take a file and only look at its name. */
  private static final Set<String> BY_NAME =
      Set.of("isAbsolute", "isInvalid", "resolve", "compare", "hashCode");

  private final Map<String, ClassNode> classes = new LinkedHashMap<>();

  private JdkPatches() {}

  /** Takes the file to write. */
  public static void main(String[] arguments) throws IOException {
    JdkPatches patches = new JdkPatches();
    patches.files();
    patches.threads();
    patches.messages();
    patches.parsers();
    try (DataOutputStream out = new DataOutputStream(new FileOutputStream(arguments[0]))) {
      out.writeInt(patches.classes.size());
      for (ClassNode patched : patches.classes.values()) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        patched.accept(writer);
        byte[] bytes = writer.toByteArray();
        out.writeUTF(patched.name.replace('/', '.'));
        out.writeInt(bytes.length);
        out.write(bytes);
      }
    }
  }

  private void files() throws IOException {
    for (String stream : List.of("FileInputStream", "FileOutputStream", "RandomAccessFile")) {
      for (MethodNode open : methods("java/io/" + stream, "open\\(Ljava/lang/String;.*")) {
        open.instructions.insert(mapFirstArgument("host"));
      }
    }
    String pathAndReason = "<init>\\(Ljava/lang/String;Ljava/lang/String;.*";
    for (MethodNode constructor : methods("java/io/FileNotFoundException", pathAndReason)) {
      constructor.instructions.insert(mapFirstArgument("guest"));
    }
    for (MethodNode method : methods("sun/nio/fs/UnixPath", "getByteArrayForSysCalls\\(.*")) {
      before(ARETURN, method, map("host", BYTES));
    }
    for (MethodNode method : methods("sun/nio/fs/UnixNativeDispatcher", "realpath\\(.*")) {
      before(ARETURN, method, map("guest", BYTES));
    }
    for (MethodNode method : methods("java/io/File", ".*")) {
      for (AbstractInsnNode instruction : method.instructions.toArray()) {
        if (instruction instanceof MethodInsnNode call && call.owner.equals("java/io/FileSystem")) {
          mapArguments(method, call);
        }
      }
    }
  }

  private void threads() throws IOException {
    for (MethodNode park : methods("java/util/concurrent/locks/LockSupport", "park.*")) {
      before(RETURN, park, life("check", "()V"));
    }
    // Sleeping and waiting are native, but the JVM ends either by constructing this.
    for (MethodNode constructor : methods("java/lang/InterruptedException", "<init>.*")) {
      before(RETURN, constructor, life("check", "()V"));
    }
    for (MethodNode start : methods("java/lang/Thread", "start\\(.*")) {
      start.instructions.insert(
          code(new VarInsnNode(ALOAD, 0), life("starting", "(Ljava/lang/Thread;)V")));
    }
    for (MethodNode dispatch : methods("java/lang/Thread", "dispatchUncaughtException\\(.*")) {
      LabelNode alive = new LabelNode();
      dispatch.instructions.insert(
          code(
              life("isDead", "()Z"),
              new JumpInsnNode(IFEQ, alive),
              new InsnNode(RETURN),
              alive,
              new FrameNode(F_SAME, 0, null, 0, null)));
    }
    for (MethodNode exit : methods("java/lang/Runtime", "(exit|halt)\\(I\\)V")) {
      exit.instructions.insert(code(new VarInsnNode(ILOAD, 1), life("exiting", "(I)V")));
    }
  }

  private void messages() throws IOException {
    String descriptor = Type.getMethodDescriptor(STRING, STRING);
    for (MethodNode method : methods("java/lang/NullPointerException", "getMessage\\(.*")) {
      before(ARETURN, method, new MethodInsnNode(INVOKESTATIC, KERNEL, "withoutSlots", descriptor));
    }
  }

  /**
   * Android's SAX parser reports namespaces and local names unless it is told not to, and its text
   * always starts at index 0, which apps have come to rely on.
   */
  private void parsers() throws IOException {
    String parser = "com/sun/org/apache/xerces/internal/parsers/AbstractSAXParser";
    String text = "com/sun/org/apache/xerces/internal/xni/XMLString";
    for (MethodNode characters : methods(parser, "characters\\(.*")) {
      characters.instructions.insert(
          code(
              new TypeInsnNode(NEW, text),
              new InsnNode(DUP),
              new VarInsnNode(ALOAD, 1),
              new MethodInsnNode(INVOKEVIRTUAL, text, "toString", "()Ljava/lang/String;"),
              new MethodInsnNode(INVOKEVIRTUAL, "java/lang/String", "toCharArray", "()[C"),
              new InsnNode(ICONST_0),
              new VarInsnNode(ALOAD, 1),
              new FieldInsnNode(GETFIELD, text, "length", "I"),
              new MethodInsnNode(INVOKESPECIAL, text, "<init>", "([CII)V"),
              new VarInsnNode(ASTORE, 1)));
    }
    String factory = "com/sun/org/apache/xerces/internal/jaxp/SAXParserFactoryImpl";
    for (MethodNode constructor : methods(factory, "<init>.*")) {
      before(RETURN, constructor, new VarInsnNode(ALOAD, 0));
      before(RETURN, constructor, new InsnNode(ICONST_1));
      before(
          RETURN,
          constructor,
          new MethodInsnNode(INVOKEVIRTUAL, factory, "setNamespaceAware", "(Z)V"));
    }
  }

  /** Maps the paths that a call is about to pass, by way of spare local variables. */
  private static void mapArguments(MethodNode method, MethodInsnNode call) {
    if (call.name.equals("setLastModifiedTime")) {
      String descriptor = "(Ljava/lang/Object;" + call.desc.substring(1);
      method.instructions.set(
          call, new MethodInsnNode(INVOKESTATIC, MOUNTS, call.name, descriptor));
      return;
    }
    Type path = call.name.equals("createFileExclusively") ? STRING : FILE;
    if (BY_NAME.contains(call.name) || !call.desc.contains(path.getDescriptor())) {
      return;
    }
    InsnList stores = new InsnList();
    InsnList loads = new InsnList();
    int local = method.maxLocals;
    for (Type argument : Type.getArgumentTypes(call.desc)) {
      stores.insert(new VarInsnNode(argument.getOpcode(ISTORE), local));
      loads.add(new VarInsnNode(argument.getOpcode(ILOAD), local));
      if (argument.equals(path)) {
        loads.add(map("host", path));
      }
      local += argument.getSize();
    }
    stores.add(loads);
    method.instructions.insertBefore(call, stores);
  }

  private static InsnList mapFirstArgument(String direction) {
    return code(new VarInsnNode(ALOAD, 1), map(direction, STRING), new VarInsnNode(ASTORE, 1));
  }

  private static MethodInsnNode map(String direction, Type path) {
    String descriptor = Type.getMethodDescriptor(path, path);
    return new MethodInsnNode(INVOKESTATIC, MOUNTS, direction, descriptor);
  }

  private static MethodInsnNode life(String name, String descriptor) {
    return new MethodInsnNode(INVOKESTATIC, LIFE, name, descriptor);
  }

  private static void before(int opcode, MethodNode method, AbstractInsnNode added) {
    for (AbstractInsnNode instruction : method.instructions.toArray()) {
      if (instruction.getOpcode() == opcode) {
        method.instructions.insertBefore(instruction, added.clone(Map.of()));
      }
    }
  }

  private static InsnList code(AbstractInsnNode... instructions) {
    InsnList list = new InsnList();
    List.of(instructions).forEach(list::add);
    return list;
  }

  /** The methods with code whose name and descriptor, joined, match the pattern. */
  private List<MethodNode> methods(String owner, String pattern) throws IOException {
    if (!classes.containsKey(owner)) {
      ClassNode node = new ClassNode();
      new ClassReader(owner).accept(node, 0);
      classes.put(owner, node);
    }
    List<MethodNode> found =
        classes.get(owner).methods.stream()
            .filter(method -> method.instructions.size() > 0)
            .filter(method -> (method.name + method.desc).matches(pattern))
            .toList();
    if (found.isEmpty()) {
      throw new IllegalStateException("this JDK's " + owner + " has no method " + pattern);
    }
    return found;
  }
}
