package reprise.simulator.link;

import java.util.LinkedHashSet;
import java.util.Set;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Writes the class that {@link Forwarder} instantiates for one interface or abstract class. */
final class ForwarderClass {

  private static final Type HANDLER = Type.getType(Forwarder.Handler.class);
  private static final Method CONSTRUCTOR = Method.getMethod("void <init>()");
  private static final Method ANSWER = Method.getMethod("Object answer(String, String, Object[])");

  private ForwarderClass() {}

  static boolean wanted(ClassNode type) {
    return isBinder(type) || Forwarder.WEB.matcher(type.name.replace('/', '.')).matches();
  }

  private static boolean isBinder(ClassNode type) {
    return (type.access & Opcodes.ACC_INTERFACE) != 0
        && type.interfaces.contains("android/os/IInterface");
  }

  static byte[] write(ClassNode type) {
    boolean isInterface = (type.access & Opcodes.ACC_INTERFACE) != 0;
    Type self = Type.getObjectType(type.name + Forwarder.SUFFIX);
    Type base = Type.getObjectType(isInterface ? "java/lang/Object" : type.name);
    String[] interfaces = isInterface ? new String[] {type.name} : null;
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    writer.visit(
        Opcodes.V1_8,
        Opcodes.ACC_PUBLIC,
        self.getInternalName(),
        null,
        base.getInternalName(),
        interfaces);
    writer.visitField(Opcodes.ACC_PRIVATE, "handler", HANDLER.getDescriptor(), null, null);
    Method constructor = new Method("<init>", Type.VOID_TYPE, new Type[] {HANDLER});
    GeneratorAdapter code =
        new GeneratorAdapter(Opcodes.ACC_PUBLIC, constructor, null, null, writer);
    code.loadThis();
    code.invokeConstructor(base, CONSTRUCTOR);
    code.loadThis();
    code.loadArg(0);
    code.putField(self, "handler", HANDLER);
    code.returnValue();
    code.endMethod();
    Set<Method> methods = new LinkedHashSet<>();
    if (isBinder(type)) {
      methods.add(Method.getMethod("android.os.IBinder asBinder()"));
    }
    for (MethodNode method : type.methods) {
      if ((method.access & Opcodes.ACC_ABSTRACT) != 0) {
        methods.add(new Method(method.name, method.desc));
      }
    }
    methods.forEach(method -> forward(self, method, writer));
    return writer.toByteArray();
  }

  private static void forward(Type self, Method method, ClassWriter writer) {
    GeneratorAdapter code = new GeneratorAdapter(Opcodes.ACC_PUBLIC, method, null, null, writer);
    code.loadThis();
    code.getField(self, "handler", HANDLER);
    code.push(method.getName());
    code.push(method.getDescriptor());
    code.loadArgArray();
    code.invokeInterface(HANDLER, ANSWER);
    code.unbox(method.getReturnType());
    code.returnValue();
    code.endMethod();
  }
}
