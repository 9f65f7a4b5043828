package reprise.simulator.link;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Writes the {@link Forwarder} of a binder interface. */
final class ForwarderClass {
  private static final Type BASE = Type.getType(Forwarder.class);
  private static final Type HANDLER = Type.getType(Forwarder.Handler.class);
  private static final Method CONSTRUCTOR = Method.getMethod("void <init>()");
  private static final Method ANSWER = Method.getMethod("Object answer(String, String, Object[])");

  private ForwarderClass() {}

  static boolean wanted(ClassNode type) {
    return (type.access & Opcodes.ACC_INTERFACE) != 0
        && type.interfaces.contains("android/os/IInterface");
  }

  static byte[] write(ClassNode type) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    String[] interfaces = {type.name};
    writer.visit(
        Opcodes.V1_8,
        Opcodes.ACC_PUBLIC,
        type.name + Forwarder.SUFFIX,
        null,
        BASE.getInternalName(),
        interfaces);
    GeneratorAdapter code =
        new GeneratorAdapter(Opcodes.ACC_PUBLIC, CONSTRUCTOR, null, null, writer);
    code.loadThis();
    code.invokeConstructor(BASE, CONSTRUCTOR);
    code.returnValue();
    code.endMethod();
    Set<Method> methods =
        new LinkedHashSet<>(List.of(Method.getMethod("android.os.IBinder asBinder()")));
    for (MethodNode method : type.methods) {
      if ((method.access & Opcodes.ACC_ABSTRACT) != 0) {
        methods.add(new Method(method.name, method.desc));
      }
    }
    methods.forEach(method -> forward(method, writer));
    return writer.toByteArray();
  }

  private static void forward(Method method, ClassWriter writer) {
    GeneratorAdapter code = new GeneratorAdapter(Opcodes.ACC_PUBLIC, method, null, null, writer);
    code.loadThis();
    code.getField(BASE, "handler", HANDLER);
    code.push(method.getName());
    code.push(method.getDescriptor());
    code.loadArgArray();
    code.invokeInterface(HANDLER, ANSWER);
    code.unbox(method.getReturnType());
    code.returnValue();
    code.endMethod();
  }
}
